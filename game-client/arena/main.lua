-- Arena: a canoe against waves of sea creatures. Its options are the keys of outrigger_start,
-- as in `love arena --mods my-mods --run-dir run`.

local outrigger = require("outrigger")
local json = require("outrigger.json")
local Fight = require("fight")
local RequestQueue = require("request_queue")
local art = require("art")
local assets = require("assets")
local handle_call = require("mod_calls")
local saves = require("saves")
local sidebar = require("sidebar")

local WIDTH, HEIGHT, FRAME = 1120, 720, 1 / 60
local host, fight, queue
local time_scale = 1
local view = love.math.newTransform()

local function send(method, request, on_answer)
  queue:call(method, request, function(answer)
    if answer and on_answer then on_answer(answer) end
  end)
end

local function read_config(arguments)
  local config = { contractText = love.filesystem.read("arena.proto"), mods = {} }
  -- The decoder takes no whitespace between tokens.
  config.baseContent = json.decode((love.filesystem.read("base-content.json"):gsub("%s*([%[%]{},:])%s*", "%1")))
  for at = 1, #arguments, 2 do
    local key = arguments[at]:gsub("^%-%-", ""):gsub("%-(%l)", string.upper)
    local value = assert(arguments[at + 1], arguments[at] .. " needs a value")
    if key == "mods" then
      table.insert(config.mods, value)
    else
      config[key] = value:find("^{") and json.decode(value) or value
    end
  end
  config.mods[1] = config.mods[1] or love.filesystem.getSource() .. "/mods"
  return config
end

function love.load(arguments)
  host = outrigger.start(read_config(arguments))
  queue = RequestQueue.new(host)
  assets.start(host)
  fight = Fight.new(host)
  love.resize(love.graphics.getDimensions())
end

function love.resize(width, height)
  local scale = math.min(width / WIDTH, height / HEIGHT)
  view:setTransformation((width - WIDTH * scale) / 2, (height - HEIGHT * scale) / 2, 0, scale)
end

local function held(...)
  return love.keyboard.isScancodeDown(...) and 1 or 0
end

function love.update(seconds)
  local x, y = view:inverseTransformPoint(love.mouse.getPosition())
  fight:update(math.min(seconds, 3 * FRAME), {
    x = held("d", "right") - held("a", "left"),
    y = held("s", "down") - held("w", "up"),
    dash = held("space") == 1,
    aim = love.mouse.isDown(1) and x < Fight.SIZE and { x = x, y = y },
  })
  queue:dispatch_responses()
  assets.update()
  host:pump(function(message)
    if message.kind == "call" then handle_call(fight, message) end
  end)
  local scale = fight:is_running() and 1 or 0
  if scale ~= time_scale then
    time_scale = scale
    send("Game/SetTimeScale", { scale = scale })
  end
end

function love.draw()
  local snapshot = host:snapshot()
  love.graphics.applyTransform(view)
  art.draw(fight, snapshot, outrigger.now_ms())
  sidebar.draw(fight, snapshot, send)
end

function love.keypressed(key)
  if sidebar.capture_key(key) then return end
  local has_run = fight.state == "playing" or fight.state == "paused"
  local can_switch_run = host:snapshot().state.ready and not fight.is_suspended
  if key == "return" and not has_run then
    if can_switch_run then saves.start_run(fight, queue) end
  elseif key == "f5" then
    if has_run and not fight.is_suspended then saves.save_run(fight, queue) end
  elseif key == "f9" then
    if can_switch_run then saves.load_run(fight, queue) end
  elseif key == "p" or key == "escape" or key == "return" then
    fight.state = ({ playing = "paused", paused = "playing" })[fight.state] or fight.state
  elseif key == "tab" then
    sidebar.next_tab()
  else
    host:press_key(key)
  end
end

function love.mousepressed(x, y)
  sidebar.click(view:inverseTransformPoint(x, y))
end

function love.wheelmoved(_, steps)
  sidebar.scroll(-40 * steps)
end

function love.quit()
  if not host then return end
  queue:stop()
  assets.stop()
  host:stop()
end
