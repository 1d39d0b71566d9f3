-- What the game does for each of the contract's calls.

local Fight = require("fight")

---@alias Call {mod: string, name: string, argument: table, request: number}

local STEERING_SECONDS = 1

---@type table<string, fun(fight: Fight, call: Call)>
local HANDLERS = {}

HANDLERS["camera.shake"] = function(fight, call)
  fight.shake = math.max(fight.shake, call.argument.strength)
end

HANDLERS["inventory.count"] = function(fight, call)
  fight.host:answer(call.request, { count = fight.inventory[call.argument.kind] })
end

-- Returns the reason if nothing was spawned.
---@param fight Fight
---@param request {name: string, at: table?}
---@return string?
local function spawn_enemy(fight, request)
  local species, at = fight:find_species(request.name), request.at or { x = 0.5, y = 0 }
  if not species then return "unknownSpecies" end
  if not fight:is_running() then return "notPlaying" end
  if not fight:spawn(species, at.x * Fight.SIZE, at.y * Fight.SIZE) then return "tooManyEnemies" end
end

HANDLERS["enemies.spawn"] = function(fight, call)
  local reason = spawn_enemy(fight, call.argument)
  -- One event for each mod and reason in a frame, so that no mod can fill the game's queue.
  if not reason or fight.reported_failures[call.mod .. " " .. reason] then return end
  fight.reported_failures[call.mod .. " " .. reason] = true
  fight.host:emit_to(call.mod, "spawn.failed", { name = call.argument.name, reason = reason })
end

HANDLERS["enemies.steer"] = function(fight, call)
  local steering = call.argument
  for _, enemy in ipairs(fight.enemies) do
    if enemy.id == steering.id and steering.toward then
      local x, y = steering.toward.x * Fight.SIZE, steering.toward.y * Fight.SIZE
      enemy.course = { x = x, y = y, pace = steering.pace, until_age = enemy.age + STEERING_SECONDS }
    end
  end
end

---@param fight Fight
---@param call Call
return function(fight, call)
  HANDLERS[call.name](fight, call)
end
