-- The load order, profiles, the mod set and trusted keys, through the Lua binding.

local json = require("outrigger.json")
local outrigger = require("outrigger")
local config = json.decode(arg[2])

---@return table host
local function start_host()
  local host = outrigger.start(config)
  repeat
    host:pump(function() end)
    love.timer.sleep(0.001)
  until host:snapshot().state.ready
  return host
end

local host = start_host()
local first = assert(host:control("Game/GetModSet"))
assert(first.mods[1].id == "pack" and #first.hash == 32)
assert(host:control("Game/SaveProfile", { name = "Default" }).profiles[1].isActive)
local state = assert(host:control("Game/SetLoadOrder", { modIds = { "smith", "pack" } }))
assert(state.mods[1].info.id == "smith" and not state.profiles[1].isActive)
assert(host:control("Game/GetModSet").hash ~= first.hash)
assert(host:control("Game/ApplyProfile", { name = "Default" }))
assert(host:control("Game/GetModSet").hash == first.hash)
assert(#host:control("Game/DeleteProfile", { name = "Default" }).profiles == 0)
host:stop()

config.trustedKeys = { string.rep("ab", 32) }
host = start_host()
assert(host:control("Game/GetState").mods[1].info.block.reason == "BLOCK_REASON_UNTRUSTED_KEY")
assert(#host:control("Game/GetModSet").mods == 0)
assert(host:apply("damage.taken", { amount = 10 }).amount == 10)
host:stop()
print("ok")
os.exit(0)
