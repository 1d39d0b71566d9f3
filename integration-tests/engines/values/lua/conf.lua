function love.conf(config)
  for _, name in ipairs({ "window", "graphics", "audio", "sound", "joystick" }) do config.modules[name] = false end
end

-- The default handler shows the error in a window.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(message), "\n")
  os.exit(1)
end
