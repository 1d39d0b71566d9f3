-- Content, assets, rules, keys and events for one mod, through the Lua binding.

local json = require("outrigger.json")
local host = require("outrigger").start(json.decode(arg[2]))
local said = {}

---@param condition fun(): any
local function pump_until(condition)
  repeat
    host:pump(function(call) said[#said + 1] = call.argument.text end)
    love.timer.sleep(0.001)
  until condition()
end

pump_until(function() return host:snapshot().state.ready end)
local dagger, axe = unpack(host:snapshot().declarations["items.register"])
assert(dagger.mod == "" and dagger.patchedBy[1] == "smith" and dagger.value.damage == 4)
assert(axe.mod == "pack" and #axe.patchedBy == 0)
assert(host:asset(axe.value.icon) == "axe")
assert(host:asset("pack/0.txt") == nil)

local hit = host:apply("damage.taken", { kind = "fire", amount = 10 })
assert(hit.amount == 20 and hit.kind == "fire")
assert(not pcall(host.apply, host, "damage.taken", { amount = -1 }))

host:emit_to("pack", "command.typed", { text = "other" })
host:emit_to("smith", "command.typed", { text = "own" })
host:press_key("f3")
pump_until(function() return #said == 2 end)
assert(table.concat(said, " ") == "own forge")

assert(host:control("Game/UpdateMod", { modId = "smith", enabled = false }))
pump_until(function() return host:snapshot().declarations["items.register"][1].value.damage == 3 end)
assert(host:snapshot().declarations["items.register"][2] == axe)
assert(host:apply("damage.taken", { amount = 10 }).amount == 10)

host:stop()
print("ok")
os.exit(0)
