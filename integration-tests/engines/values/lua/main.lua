-- Sends Lua values to a mod that echoes them, and checks what comes back.

local json = require("outrigger.json")
local host = require("outrigger").start(json.decode(arg[2]))
local echoed

---@param condition fun(): any
local function pump_until(condition)
  repeat
    host:pump(function(call) echoed = call.argument end)
    love.timer.sleep(0.001)
  until condition()
end

---@param sample table
---@return table
local function echo(sample)
  echoed = nil
  host:emit("sent", sample)
  pump_until(function() return echoed end)
  return echoed
end

---@param expected string
---@param sample table
local function assert_error(expected, sample)
  local is_sent, message = pcall(host.emit, host, "sent", sample)
  assert(not is_sent and message:find(expected, 1, true), message)
end

pump_until(function()
  local mod = host:snapshot().state.mods[1]
  return mod and mod.info.state == "running"
end)

local sparse, dense = echo({ slots = { [1] = 5, [7] = 1 } }).slots, echo({ slots = { 5, 6 } }).slots
assert(sparse["1"] == 5 and sparse["7"] == 1 and dense["1"] == 5 and dense["2"] == 6)
assert(#echo({ tags = {}, slots = {}, at = {} }).tags == 0)
assert(echo({ tags = { "axe", "rope" } }).tags[2] == "rope")
assert_error("tags: must be a list", { tags = { "axe", nil, "rope" } })
assert_error("tags: must be a list", { tags = { "axe", count = 1 } })
assert_error("tags: must be a list", { tags = { [0] = "axe", "rope" } })

assert(echo({ max_hp = 3 }).maxHp == 3)
assert(echo({ steamId = 76561197960265731ULL }).steamId == "76561197960265731")
assert_error("steamId: must be an integer in a string", { steamId = 76561197960265731 })
assert(echo({ speed = 0.1 + 0.2 }).speed == 0.1 + 0.2 and echo({ speed = 1e300 }).speed == 1e300)
assert_error("hp: must be an integer, got 0.1", { hp = 0.1 })
assert_error("speed: must be a finite number, got inf", { speed = math.huge })
assert_error("hp: must be an integer, got function", { hp = print })

local extra = echo({ extra = { 1, json.null, ("\n\0é"):rep(50000) } }).extra
assert(extra[1] == 1 and extra[2] == nil and extra[3] == ("\n\0é"):rep(50000))
local cycle = {}
cycle.next = cycle
assert_error("contains itself", cycle)

host:stop()
print("ok")
os.exit(0)
