-- Checks that a mod's stopping raises no error in the game, and copies no other mod's declarations.

local json = require("outrigger.json")
local host = require("outrigger").start(json.decode(arg[2]))
local query

---@param condition fun(): any
local function pump_until(condition)
  repeat
    host:pump(function(call) query = call end)
    love.timer.sleep(0.001)
  until condition()
end

---@param expected_count integer
local function wait_until_running(expected_count)
  pump_until(function()
    local count = 0
    for _, mod in ipairs(host:snapshot().state.mods) do count = count + (mod.info.state == "running" and 1 or 0) end
    return count == expected_count
  end)
end

wait_until_running(2)
local sloop = host:snapshot().declarations["ships.register"][1]
assert(host:control("Game/UpdateMod", { modId = "second", enabled = false }))
wait_until_running(1)
assert(host:snapshot().declarations["ships.register"][1] == sloop)

host:emit("ship.docked", { name = "Tern" })
pump_until(function() return query end)
assert(host:control("Game/UpdateMod", { modId = "clerk", enabled = false }))
wait_until_running(0)
assert(host:answer(query.request, { number = 1 }))
assert(#host:snapshot().declarations["ships.register"] == 0)
assert(sloop.mod == "clerk" and sloop.value.tons == 40)

host:stop()
print("ok")
os.exit(0)
