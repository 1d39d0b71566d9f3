function love.conf(config)
  config.identity = "outrigger-arena"
  config.window.title = "Arena"
  config.window.width, config.window.height = 1120, 720
  config.window.resizable = true
  config.window.highdpi = true
  config.window.msaa = 4
  for _, unused in ipairs({ "joystick", "physics", "video" }) do
    config.modules[unused] = false
  end
end
