-- Times the Lua binding on the game in `benches/world`, and prints the medians in seconds as JSON.

local json = require("outrigger.json")
local host = require("outrigger").start(json.decode(arg[2]))
local get_time = love.timer.getTime
local SAMPLE_COUNT = 101
local KINDS = { "fire", "ice", "blunt" }

local move_count = 0

---@param call table
local function count_moves(call)
  for _, move in ipairs(call.argument.moves) do
    assert(move.x == move.id * 0.5 + 1)
    move_count = move_count + 1
  end
end

-- Returns the time of the pumps that received moves.
---@param expected_count integer
---@return number
local function wait_for_moves(expected_count)
  local total_time = 0
  repeat
    love.timer.sleep(0.001)
    local state, previous_count, start = host:snapshot().state, move_count, get_time()
    host:pump(count_moves)
    if move_count > previous_count then total_time = total_time + get_time() - start end
    local fault = state.mods[1] and state.mods[1].info.fault
    if fault then error(fault.message) end
  until state.ready and move_count == expected_count
  move_count = 0
  return total_time
end

---@param id integer
---@return table
local function create_entity(id)
  return { id = id, x = id * 0.5, y = id * 0.25, health = 100 }
end

---@param count integer
---@return number
local function time_rules(count)
  local start = get_time()
  for index = 0, count - 1 do
    local kind = KINDS[index % 3 + 1]
    local hit = host:apply("damage.taken", { kind = kind, amount = index })
    assert(hit.amount == index * (kind == "fire" and 2 or 1) + 5)
  end
  return get_time() - start
end

---@param count integer
---@return number
local function time_events(count)
  love.timer.sleep(0.006)
  local start = get_time()
  for id = 0, count - 1 do assert(host:emit("entities.moved", { entities = { create_entity(id) } })) end
  host:pump(count_moves)
  local time = get_time() - start
  wait_for_moves(count)
  return time
end

---@param count integer
---@return number
local function time_entities(count)
  local start, entities = get_time(), {}
  for id = 0, count - 1 do entities[id + 1] = create_entity(id) end
  assert(host:emit("entities.moved", { entities = entities }))
  host:pump(count_moves)
  local time = get_time() - start
  return time + wait_for_moves(count)
end

-- Returns the medians for a tenth of `count`, and for `count`.
---@param time_work fun(count: integer): number
---@param count integer
---@return number[]
local function measure(time_work, count)
  local medians = {}
  for index, size in ipairs({ count / 10, count }) do
    local times = {}
    for sample = 1, SAMPLE_COUNT do times[sample] = time_work(size) end
    table.sort(times)
    medians[index] = times[math.ceil(SAMPLE_COUNT / 2)]
  end
  return medians
end

wait_for_moves(0)
print(json.encode({
  rules = measure(time_rules, 200),
  events = measure(time_events, 100),
  entities = measure(time_entities, 500),
}))
host:stop()
os.exit(0)
