-- The simulation, with the events, hooks and rules through which mods take part in it.

local assets = require("assets")

---@class Fight
local Fight = { SIZE = 720, HEARTS = 5 }
Fight.__index = Fight

local SIZE, SHORE, MOST_ENEMIES, LOOT_DEADLINE_MS = Fight.SIZE, 425, 80, 250
local POSITIONS_INTERVAL_SECONDS = 0.1
local SAVED_FIELDS = {
  "seconds", "score", "wave", "wave_age", "unspawned", "next_spawn", "last_id", "player", "inventory", "items",
}
local random, cos, sin = love.math.random, math.cos, math.sin

local function clamp(value, least, most) return math.max(least, math.min(most, value)) end
local function distance(a, b) return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2) end
local function bearing(from, to) return math.atan2(to.y - from.y, to.x - from.x) end
local function point(at) return { x = clamp(at.x / SIZE, 0, 1), y = clamp(at.y / SIZE, 0, 1) } end

local function advance(thing, angle, length)
  thing.x, thing.y = thing.x + cos(angle) * length, thing.y + sin(angle) * length
end

local function turn(thing, towards, most)
  thing.angle = thing.angle + clamp((towards - thing.angle + math.pi) % (2 * math.pi) - math.pi, -most, most)
end

-- Ages each thing, and removes those for which `step` gives false.
local function keep(things, seconds, step)
  for index = #things, 1, -1 do
    things[index].age = things[index].age + seconds
    if not step(things[index]) then table.remove(things, index) end
  end
end

local function describe(enemy)
  return {
    id = enemy.id, name = enemy.species.name, at = point(enemy), steered = enemy.course ~= nil,
    health = enemy.full, remainingHealth = math.max(0, enemy.health),
  }
end

function Fight.new(host)
  local fight = setmetatable({ host = host, frame = 0, best = 0, is_suspended = false, reported_failures = {} }, Fight)
  fight:reset("ready")
  return fight
end

function Fight:reset(state)
  self.state, self.seconds, self.score, self.shake = state, 0, 0, 0
  self.wave, self.wave_age, self.unspawned, self.next_spawn = 0, 0, 0, 0
  self.last_id, self.next_positions = 0, 0
  self.player = { x = SIZE / 2, y = SIZE * 0.68, vx = 0, vy = 0, angle = -0.5, safe = 0, dash = 0, reload = 0 }
  self.inventory = { pearl = 0, heart = Fight.HEARTS, harpoon = 0 }
  self.enemies, self.shots, self.items, self.sparks, self.ripples = {}, {}, {}, {}, {}
end

function Fight:begin() self:reset("playing") end

---@return boolean
function Fight:is_running() return self.state == "playing" and not self.is_suspended end

---@param text string
function Fight:show_notice(text)
  self.notice = { text = text, shown_at = love.timer.getTime() }
  print(text)
  io.stdout:flush()
end

-- Returns the game's species and the mods', with every patch applied.
---@return {mod: string, patchedBy: string[], value: table}[]
function Fight:list_species() return self.host:snapshot().declarations["enemies.register"] end

---@param name string
---@return table?
function Fight:find_species(name)
  local entries = self:list_species()
  if self.indexed_entries ~= entries then
    self.indexed_entries, self.species_by_name = entries, {}
    for _, entry in ipairs(entries) do self.species_by_name[entry.value.name] = entry.value end
  end
  return self.species_by_name[name]
end

-- Returns plain data. An enemy has only its species' name, since asset keys and patches can change.
---@return table
function Fight:export_state()
  local state = { enemies = {} }
  for _, field in ipairs(SAVED_FIELDS) do state[field] = self[field] end
  for index, enemy in ipairs(self.enemies) do
    state.enemies[index] = {}
    for field, value in pairs(enemy) do state.enemies[index][field] = value end
    state.enemies[index].species = enemy.species.name
  end
  return state
end

-- Leaves the run paused. An enemy whose species is no longer installed is dropped.
---@param state table
function Fight:import_state(state)
  self:reset("paused")
  for _, field in ipairs(SAVED_FIELDS) do self[field] = state[field] end
  for _, enemy in ipairs(state.enemies) do
    enemy.species = self:find_species(enemy.species)
    if enemy.species then table.insert(self.enemies, enemy) end
  end
  self.host:emit("wave.started", { number = self.wave, score = self.score, resumed = true })
end

-- Returns false if the lagoon is full.
---@return boolean
function Fight:spawn(species, x, y)
  if #self.enemies >= MOST_ENEMIES then return false end
  self.last_id = self.last_id + 1
  local enemy = { id = self.last_id, species = species, x = x, y = y, age = 0, phase = random() * 6, flash = 0 }
  enemy.full = math.floor(species.health * (1 + 0.012 * (self.wave - 1) ^ 2))
  enemy.health, enemy.speed = enemy.full, species.speed * math.min(2, 1 + 0.045 * self.wave)
  enemy.angle = bearing(enemy, self.player)
  table.insert(self.enemies, enemy)
  self:ripple(enemy, 3 * species.size)
  if species.sound then assets.play_sound(species.sound) end
  return true
end

function Fight:ripple(at, radius)
  table.insert(self.ripples, { x = at.x, y = at.y, radius = radius, age = 0 })
end

function Fight:burst(at, color, count)
  for _ = 1, count do
    local spark = { x = at.x, y = at.y, angle = random() * 6.3, speed = random(60, 300), color = color, age = 0 }
    table.insert(self.sparks, spark)
  end
end

function Fight:update(seconds, input)
  self.reported_failures = {}
  if self.state == "paused" or self.is_suspended then return end
  self.shake = math.max(0, self.shake - 2 * seconds)
  keep(self.ripples, seconds, function(ripple) return ripple.age < 1 end)
  keep(self.sparks, seconds, function(spark)
    advance(spark, spark.angle, spark.speed * seconds * (1 - 2 * spark.age))
    return spark.age < 0.5
  end)
  if self.state ~= "playing" then return end
  self.frame, self.seconds = self.frame + 1, self.seconds + seconds
  self:send_waves(seconds)
  self:paddle(seconds, input)
  self:throw(seconds, input.aim)
  keep(self.shots, seconds, function(shot) return self:fly(shot, seconds) end)
  keep(self.enemies, seconds, function(enemy) return self:swim(enemy, seconds) end)
  keep(self.items, seconds, function(item) return self:drift(item, seconds) end)
  self.host:emit("frame.played", { number = self.frame, seconds = self.seconds, player = point(self.player) })
  self:emit_positions()
  if self.inventory.heart == 0 then
    self.state, self.best = "sunk", math.max(self.best, self.score)
    self.host:emit("run.ended", { number = self.wave, score = self.score })
  end
end

function Fight:emit_positions()
  if self.seconds < self.next_positions then return end
  self.next_positions = self.seconds + POSITIONS_INTERVAL_SECONDS
  local enemies = {}
  for index, enemy in ipairs(self.enemies) do enemies[index] = describe(enemy) end
  self.host:emit("enemies.moved", { player = point(self.player), enemies = enemies })
end

function Fight:send_waves(seconds)
  self.wave_age = self.wave_age + seconds
  if self.unspawned == 0 and #self.enemies == 0 then
    self.wave, self.wave_age, self.next_spawn = self.wave + 1, 0, 0.8
    self.unspawned = 3 + self.wave * 3 + math.floor(self.wave ^ 2 / 3)
    self.host:emit("wave.started", { number = self.wave, score = self.score })
    for _, entry in ipairs(self:list_species()) do
      if entry.value.boss and self.wave % entry.value.firstWave == 0 then self:spawn(entry.value, SIZE / 2, 0) end
    end
  elseif self.unspawned > 0 and self.wave_age > self.next_spawn then
    local ready = {}
    for _, it in ipairs(self:list_species()) do
      if it.value.firstWave <= self.wave and not it.value.boss then ready[#ready + 1] = it.value end
    end
    local along, side = random() * SIZE, random(0, 1) * SIZE
    if random(2) == 1 then along, side = side, along end
    -- Patches can remove every species.
    if #ready > 0 then self:spawn(ready[random(#ready)], along, side) end
    self.unspawned, self.next_spawn = self.unspawned - 1, self.wave_age + 0.1 + 0.6 / self.wave
  end
end

function Fight:paddle(seconds, input)
  local player = self.player
  player.safe, player.dash = player.safe - seconds, player.dash - seconds
  local length = math.sqrt(input.x ^ 2 + input.y ^ 2)
  if length > 0 then turn(player, math.atan2(input.y, input.x), 9 * seconds) end
  if input.dash and player.dash <= 0 then
    player.vx, player.vy = cos(player.angle) * 850, sin(player.angle) * 850
    player.dash, player.safe = 1.5, math.max(player.safe, 0.35)
    self:burst(player, "#d9fbff", 14)
  end
  local grip, speed = 1 - math.exp(-6 * seconds), 220 / math.max(length, 1)
  player.vx = player.vx + (input.x * speed - player.vx) * grip
  player.vy = player.vy + (input.y * speed - player.vy) * grip
  player.x = clamp(player.x + player.vx * seconds, 24, SIZE - 24)
  player.y = clamp(player.y + player.vy * seconds, 24, SIZE - 24)
  local middle = { x = SIZE / 2, y = SIZE / 2 }
  advance(player, bearing(player, middle), math.max(0, distance(player, middle) - SHORE))
  if random() < seconds * (1 + 14 * length) then self:ripple(player, 34) end
end

function Fight:throw(seconds, aim)
  local player, harpoons = self.player, self.inventory.harpoon
  player.reload = player.reload - seconds
  local target = aim
  for _, enemy in ipairs(aim and {} or self.enemies) do
    if distance(player, enemy) < (target and distance(player, target) or 270) then target = enemy end
  end
  if not target or player.reload > 0 then return end
  player.reload = 0.16 + 0.2 * 0.88 ^ harpoons
  local count = math.min(5, 1 + math.floor(harpoons / 5))
  for index = 1, count do
    local angle = bearing(player, target) + (index - (count + 1) / 2) * 0.11
    table.insert(self.shots, { x = player.x, y = player.y, angle = angle, age = 0 })
  end
end

function Fight:fly(shot, seconds)
  advance(shot, shot.angle, 560 * seconds)
  for _, enemy in ipairs(self.enemies) do
    if enemy.health > 0 and distance(shot, enemy) < enemy.species.size + 7 then
      local damage = { species = enemy.species.name, boss = enemy.species.boss, critical = random() < 0.15 }
      damage.amount = random(8, 13) * (damage.critical and 3 or 1)
      damage = self.host:apply("damage.dealt", damage)
      enemy.health, enemy.flash = enemy.health - damage.amount, 0.09
      advance(enemy, shot.angle, 90 / enemy.species.size)
      self:burst(shot, "#fff3c4", 4)
      self.host:emit("enemy.hit", { enemy = describe(enemy), damage = damage.amount, critical = damage.critical })
      return false
    end
  end
  return shot.age < 0.6
end

function Fight:swim(enemy, seconds)
  local player, species, beat = self.player, enemy.species, enemy.age + enemy.phase
  if enemy.health <= 0 then return self:defeat(enemy) end
  local heading, pace = bearing(enemy, player), math.min(1, enemy.age)
  if species.body == "bird" then heading = heading + sin(beat * 3) end
  if species.body == "jelly" then pace = pace * (1.1 + sin(beat * 4)) end
  if enemy.course and enemy.age > enemy.course.until_age then enemy.course = nil end
  if enemy.course then heading, pace = bearing(enemy, enemy.course), math.min(1, enemy.age) * enemy.course.pace end
  turn(enemy, heading, (species.body == "shark" and 1.5 or 5) * seconds)
  advance(enemy, enemy.angle, enemy.speed * pace * seconds)
  enemy.flash = enemy.flash - seconds
  for _, other in ipairs(self.enemies) do
    if other ~= enemy and distance(enemy, other) < species.size + other.species.size then
      advance(enemy, bearing(other, enemy), 60 * seconds)
    end
  end
  -- It is harmless while it surfaces, wherever a mod has put it.
  if enemy.age > 0.7 and player.safe <= 0 and distance(enemy, player) < species.size + 11 then
    self.inventory.heart, player.safe, self.shake = self.inventory.heart - 1, 1.4, 0.8
    advance(enemy, bearing(player, enemy), 50)
    self:burst(player, "#ff5d73", 26)
  end
  return true
end

function Fight:defeat(enemy)
  self.score = self.score + 10
  self:burst(enemy, enemy.species.color, 16)
  self:ripple(enemy, 60)
  self.host:emit("enemy.defeated", describe(enemy))
  -- The answers may come in a later run, whose items are another table.
  local items = self.items
  self.host:ask("loot.roll", describe(enemy), LOOT_DEADLINE_MS, function(answers)
    local kind = #answers > 0 and answers[#answers].value.kind or random() < 0.07 and "harpoon" or "pearl"
    table.insert(items, { kind = kind, x = clamp(enemy.x, 20, SIZE - 20), y = clamp(enemy.y, 20, SIZE - 20), age = 0 })
    self.host:emit("item.dropped", { kind = kind })
  end)
  return false
end

function Fight:drift(item, seconds)
  local away = distance(item, self.player)
  if away < 110 then advance(item, bearing(item, self.player), 320 * seconds) end
  if away > 20 then return item.age < 12 end
  self.inventory[item.kind] = self.inventory[item.kind] + 1
  self.inventory.heart = math.min(self.inventory.heart, Fight.HEARTS)
  if item.kind == "pearl" then self.score = self.score + 25 end
  self:burst(item, "#ffffff", 6)
  return false
end

return Fight
