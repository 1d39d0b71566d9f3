-- Draws the lagoon, and the mods' layers over it.

local Fight = require("fight")
local assets = require("assets")
local pen = require("pen")

local g, sin, SIZE = love.graphics, math.sin, Fight.SIZE
local NOTICE_SECONDS = 5
local art = {}

local water = g.newCanvas(SIZE / 2, SIZE / 2, { dpiscale = 1 })
local caustics = g.newShader([[
  uniform float time;
  vec4 effect(vec4 color, Image image, vec2 unused, vec2 pixel) {
    vec2 at = pixel / love_ScreenSize.xy, p = at * 19.0;
    p += 0.9 * sin(p.yx * 0.8 + time * 0.5) + 0.45 * sin(p.yx * 1.9 - time * 0.7);
    float light = pow(1.0 - abs(sin(p.x) + sin(p.y) + sin(0.7 * (p.x - p.y) + time * 0.4)) / 3.0, 12.0);
    float away = distance(at, vec2(0.5)) + 0.007 * sin(at.x * 37.0) + 0.007 * sin(at.y * 29.0);
    float tide = 0.635 + 0.005 * sin(time * 1.3 + at.x * 9.0);
    vec3 sea = mix(vec3(0.02, 0.17, 0.29), vec3(0.03, 0.36, 0.45), smoothstep(0.05, 0.56, away));
    sea = mix(sea, vec3(0.2, 0.66, 0.64), smoothstep(0.54, 0.65, away)) + light * vec3(0.04, 0.09, 0.09);
    sea = mix(sea, vec3(0.88, 0.98, 0.96), smoothstep(tide - 0.014, tide - 0.006, away));
    vec3 sand = mix(vec3(0.72, 0.62, 0.44), vec3(0.93, 0.83, 0.6), smoothstep(0.64, 0.665, away));
    return vec4(mix(sea, sand, smoothstep(tide - 0.002, tide + 0.002, away)), 1.0);
  }
]])

local halo = g.newMesh(18)
halo:setVertex(1, 0, 0, 0, 0, 1, 1, 1, 0.45)
for at = 0, 16 do halo:setVertex(at + 2, math.cos(at * math.pi / 8), sin(at * math.pi / 8), 0, 0, 1, 1, 1, 0) end

-- Each body faces right and has a radius of 10. It gives the place of its eyes.
local BODIES = {}

function BODIES.crab(beat)
  for side = -1, 1, 2 do
    for leg = -1, 1 do
      local step = leg * 4 + 1.6 * sin(beat * 12 + leg * 2)
      g.line(leg * 2 - 1, side * 6, step - 2, side * 12, step - 5, side * 14.5)
    end
    g.line(3, side * 5, 8, side * 9)
    g.arc("fill", 11, side * 8.5, 4.4, 0.5 + 0.3 * sin(beat * 6), 5.8, 12)
  end
  g.ellipse("fill", 0, 0, 7, 9.5, 20)
  return 4, 3
end

function BODIES.jelly(beat)
  for arm = -2, 2 do
    local function sway(along) return arm * 3 + 1.8 * sin(beat * 5 + along + arm) end
    g.line(0, arm * 3, -7, sway(0), -12, sway(1.2), -17, sway(2.4), -21, sway(3.6))
  end
  g.arc("fill", -1, 0, 10.5 - sin(beat * 4), -1.8, 1.8, 16)
  g.ellipse("fill", -2, 0, 3, 10.3 - sin(beat * 4), 16)
  return 4, 3.4
end

function BODIES.shark(beat)
  local tail = 2.5 * sin(beat * 8)
  g.ellipse("fill", 1, 0, 13, 5.2, 24)
  g.polygon("fill", -6, -4.2, -6, 4.2, -18, tail)
  for side = -1, 1, 2 do
    g.polygon("fill", 5, side * 4, -4, side * 11.5, -1, side * 3)
    g.polygon("fill", -14, tail, -22, tail + side * 5.5, -19, tail)
  end
  return 8.5, 2.3
end

function BODIES.bird(beat)
  local span = 15 + 4 * sin(beat * 10)
  g.ellipse("fill", 1, 0, 9, 3.6, 16)
  g.polygon("fill", -5, 0, -13, -3.5, -13, 3.5)
  for side = -1, 1, 2 do g.polygon("fill", 4, 0, 5, side * span * 0.5, -6, side * span * 1.2, -3, 0) end
  pen.color("#ffb347")
  g.polygon("fill", 9, -1.6, 9, 1.6, 14.5, 0)
  return 6.5, 1.7
end

local function placed(x, y, angle, scale, draw)
  g.push("all")
  g.translate(x, y)
  g.rotate(angle)
  g.scale(scale)
  draw()
  g.pop()
end

local function glow(color, x, y, radius)
  pen.color(color)
  g.draw(halo, x, y, 0, radius)
end

function art.creature(species, x, y, angle, scale, beat, is_flashing)
  local sprite = species.sprite and assets.get_image(species.sprite)
  placed(x, y, angle, scale, function()
    if sprite then
      local width, height = sprite:getDimensions()
      pen.color("#ffffff", is_flashing and 0.5 or 1)
      return g.draw(sprite, 0, 0, 0.08 * sin(beat * 3), 36 / math.max(width, height), nil, width / 2, height / 2)
    end
    g.setLineWidth(1.4)
    pen.color(is_flashing and "#ffffff" or species.color)
    local ahead, apart = BODIES[species.body](beat)
    pen.color("#0b1d2a")
    for side = -1, 1, 2 do g.circle("fill", ahead, side * apart, apart * 0.42, 8) end
  end)
end

function art.item(kind, x, y, scale, color)
  placed(x, y, kind == "harpoon" and -0.8 or 0, scale, function()
    pen.color(color or ({ pearl = "#f4ecff", heart = "#ff5d73", harpoon = pen.GOLD })[kind])
    if kind == "pearl" then
      g.circle("fill", 0, 0, 6, 16)
      pen.color("#b7a6e0")
      g.arc("line", "open", 0, 0, 4.2, 0, 1.9, 8)
    elseif kind == "heart" then
      for side = -1, 1, 2 do g.circle("fill", side * 3.9, -2.5, 4.6, 16) end
      g.polygon("fill", -7.6, 0.3, 0, -2, 7.6, 0.3, 0, 8.5)
    else
      g.rectangle("fill", -11, -1.2, 16, 2.4)
      g.polygon("fill", 2, -4.5, 12, 0, 2, 4.5)
    end
  end)
end

local function canoe(player, time)
  placed(player.x, player.y, player.angle + 0.05 * sin(time * 2), 1, function()
    pen.color("#02141f", 0.3)
    g.ellipse("fill", -1, 4, 28, 10)
    pen.color("#7a4a26")
    for boom = -9, 9, 18 do g.rectangle("fill", boom - 1.2, -20, 2.4, 20) end
    pen.color("#f0b46a")
    g.ellipse("fill", 0, -20, 17, 3)
    g.polygon("fill", 30, 0, 17, 6.5, 0, 8, -16, 6.5, -27, 0, -16, -6.5, 0, -8, 17, -6.5)
    pen.color("#8a5429")
    g.ellipse("fill", 0, 0, 20, 4.6)
    pen.color("#fff6e0")
    g.polygon("fill", 15, 0, -14, 13 + 2 * sin(time * 3), -3, 16, 8, 11)
    pen.color("#ff5d73")
    g.circle("fill", -10, 0, 4.2, 12)
  end)
end

local function palm(x, y, time)
  for leaf = 1, 7 do
    placed(x, y, leaf * 0.9 + 0.05 * sin(time + leaf), 1, function()
      pen.color(leaf % 2 == 0 and "#1f8a5b" or "#37ad6c")
      g.polygon("fill", 0, 0, 14, -7, 30, -6, 46, 3, 28, 6, 12, 5)
    end)
  end
  pen.color("#6b4423")
  g.circle("fill", x, y, 5, 12)
end

local function world(fight, time)
  for _, ripple in ipairs(fight.ripples) do
    pen.color("#c8fbff", 0.28 * (1 - ripple.age) ^ 2)
    g.circle("line", ripple.x, ripple.y, 6 + ripple.radius * ripple.age ^ 0.6)
  end
  for _, item in ipairs(fight.items) do
    glow("#fff3c4", item.x, item.y, 26)
    if item.age < 9 or item.age % 0.3 < 0.2 then art.item(item.kind, item.x, item.y + 2 * sin(item.age * 4), 1) end
  end
  for _, enemy in ipairs(fight.enemies) do
    local species = enemy.species
    local scale = species.size / 10 * math.min(1, 0.2 + enemy.age * 2)
    glow(species.body == "jelly" and species.color or "#010a12", enemy.x, enemy.y + 5, scale * 24)
    art.creature(species, enemy.x, enemy.y, enemy.angle, scale, enemy.age + enemy.phase, enemy.flash > 0)
    if enemy.health < enemy.full then
      pen.box("#02141f99", enemy.x - 14, enemy.y - species.size - 14, 28, 3)
      pen.box(pen.GOLD, enemy.x - 14, enemy.y - species.size - 14, 28 * math.max(0, enemy.health) / enemy.full, 3)
    end
  end
  for _, shot in ipairs(fight.shots) do
    placed(shot.x, shot.y, shot.angle, 1, function()
      pen.color("#fff3c4", 0.25)
      g.polygon("fill", 0, -2.5, 0, 2.5, -46, 0)
      pen.color("#fff3c4")
      g.rectangle("fill", -12, -1, 16, 2)
      g.polygon("fill", 2, -3.5, 11, 0, 2, 3.5)
    end)
  end
  local player = fight.player
  if fight.state ~= "sunk" and (player.safe <= 0 or player.safe % 0.16 < 0.11) then canoe(player, time) end
  for x = 10, SIZE, SIZE - 20 do
    for y = 10, SIZE, SIZE - 20 do palm(x, y, time) end
  end
  for _, spark in ipairs(fight.sparks) do
    pen.color(spark.color, 1 - 2 * spark.age)
    g.circle("fill", spark.x, spark.y, 3.2 - 4 * spark.age, 8)
  end
end

local function stage(layers, now_ms)
  for _, layer in ipairs(layers) do
    for _, shape in ipairs(layer.shapes) do
      local opacity = shape.fadeMs and math.max(0, 1 - (now_ms - layer.drawnAtMs) / shape.fadeMs)
      pen.color(shape.color or pen.TEXT, opacity)
      if shape.kind == "rect" then
        g.rectangle("fill", shape.x * SIZE, shape.y * SIZE, shape.width * SIZE, shape.height * SIZE)
      elseif shape.kind == "line" then
        g.setLineWidth(shape.width * SIZE)
        g.line(shape.x1 * SIZE, shape.y1 * SIZE, shape.x2 * SIZE, shape.y2 * SIZE)
      elseif shape.kind == "image" then
        local image = assets.get_image(shape.asset)
        pen.color("#ffffff", opacity)
        if image then
          local scale_x, scale_y = shape.width * SIZE / image:getWidth(), shape.height * SIZE / image:getHeight()
          g.draw(image, shape.x * SIZE, shape.y * SIZE, 0, scale_x, scale_y)
        end
      else
        local font, text = pen.font(22), shape.text:gsub("%c", " ")
        local scale = shape.size * SIZE / 22
        g.print(text, font, shape.x * SIZE, shape.y * SIZE, 0, scale, scale, font:getWidth(text) / 2, 13)
      end
    end
  end
end

---@param notice {text: string, shown_at: number}?
local function draw_notice(notice)
  if not notice or love.timer.getTime() - notice.shown_at > NOTICE_SECONDS then return end
  local _, lines = pen.font(14):getWrap(notice.text, SIZE - 260)
  local height = #lines * pen.font(14):getHeight()
  pen.box("#04121cd0", 110, SIZE - 50 - height, SIZE - 220, height + 24, 14)
  pen.text(notice.text, 14, pen.TEXT, 130, SIZE - 38 - height, SIZE - 260, "center")
end

local function overlay(fight, host_state)
  draw_notice(fight.notice)
  pen.box("#04121ca0", 200, 10, 320, 48, 14)
  for heart = 1, Fight.HEARTS do
    art.item("heart", 204 + heart * 26, 29, 1.2, heart > fight.inventory.heart and "#1d4457" or nil)
  end
  pen.box("#1d4457", 219, 45, 126, 4, 2)
  pen.box(pen.TEAL, 219, 45, 126 * math.min(1, 1 - fight.player.dash / 1.5), 4, 2)
  pen.text(tostring(fight.score), 22, pen.TEXT, 0, 13, 502, "right")
  pen.text("Wave " .. math.max(1, fight.wave), 12, pen.FAINT, 0, 39, 502, "right")
  if fight.state == "playing" then
    local opacity = ("%02x"):format(255 * math.max(0, math.min(1, 2 - fight.wave_age)))
    return pen.text("Wave " .. fight.wave, 34, pen.TEXT .. opacity, 0, 110, SIZE, "center")
  end
  local title, advice = "ARENA", "Keep the canoe afloat. Enter sets out."
  if fight.state == "paused" then title, advice = "Paused", "Enter goes on." end
  if fight.state == "sunk" then
    title, advice = "Sunk", ("Score %d, best %d. Enter tries again."):format(fight.score, fight.best)
  end
  pen.box("#04121cd0", 90, 170, SIZE - 180, 230, 16)
  if fight.state ~= "paused" and not host_state.ready then
    advice = ("Loading mods: %d of %d"):format(host_state.readyCount, host_state.enabledCount)
    pen.box("#1d4457", 260, 306, 200, 4, 2)
    pen.box(pen.TEAL, 260, 306, 200 * host_state.readyCount / math.max(1, host_state.enabledCount), 4, 2)
  end
  pen.text(title, 56, pen.GOLD, 0, 194, SIZE, "center")
  pen.text(advice, 17, pen.TEXT, 0, 276, SIZE, "center")
  local keys = "WASD or arrows paddle  ·  Space dashes  ·  P pauses  ·  Tab turns the page"
    .. "\n\nHarpoons throw themselves. Hold the mouse button to aim.  ·  F5 saves  ·  F9 loads"
  pen.text(keys, 12, pen.FAINT, 0, 330, SIZE, "center")
end

function art.draw(fight, snapshot, now_ms)
  local time = love.timer.getTime()
  g.push("all")
  g.origin()
  g.setCanvas(water)
  g.setShader(caustics)
  caustics:send("time", time)
  g.rectangle("fill", 0, 0, water:getDimensions())
  g.pop()
  pen.within(0, 0, SIZE, SIZE, function()
    pen.color("#ffffff")
    g.draw(water, 0, 0, 0, 2)
    local shake = 12 * fight.shake ^ 2
    placed(shake * sin(time * 71), shake * sin(time * 59), 0, 1, function() world(fight, time) end)
    stage(snapshot.stage, now_ms)
    overlay(fight, snapshot.state)
  end)
end

return art
