-- The tabs beside the lagoon: the game's two, with what mods add to them, then the mods' own.

local Fight = require("fight")
local art = require("art")
local draw_panel = require("panels")
local pen = require("pen")

local LEFT, WIDTH, HEIGHT = Fight.SIZE, 400, 720
local X, INNER = LEFT + 30, WIDTH - 60
local PERMISSIONS = { stage = "Draw over the lagoon", camera = "Shake the camera" }
local STATES = { running = pen.TEAL, starting = pen.FAINT, disabled = pen.FAINT, restarting = pen.GOLD }

local MAX_LISTED_CONFLICTS, MAX_LISTED_SPECIES = 10, 100

local sidebar = {}
-- The key option that is waiting for a key press.
---@type {name: string, set: fun(value: table)}?
local rebinding
local chosen, following, scrolled = "mods", nil, 0
-- What the last frame drew: its buttons, and each card's height.
local buttons, heights = {}, {}

local function button(x, y, width, height, action)
  table.insert(buttons, { x = x, y = y, width = width, height = height, action = action })
end

local function switch(is_on, y, action)
  pen.box(is_on and pen.TEAL or "#2a4d60", X + INNER - 32, y, 32, 16, 8)
  pen.box(is_on and "#0b1d2a" or pen.FAINT, X + INNER - (is_on and 14 or 30), y + 2, 12, 12, 6)
  button(X, y - 3, INNER, 22, action)
end

---@param name string Identifies the option among all mods.
---@param key string
---@param y number
---@param set fun(value: table)
local function draw_key_binding(name, key, y, set)
  local is_rebinding = rebinding and rebinding.name == name
  local label = is_rebinding and "Press a key" or key == "" and "None" or key:upper()
  pen.box(is_rebinding and pen.TEAL or "#2a4d60", X + INNER - 94, y - 2, 94, 20, 6)
  pen.line(label, 12, is_rebinding and "#0b1d2a" or pen.TEXT, X + INNER - 94, y + 1, 94, "center")
  button(X, y - 3, INNER, 22, function() rebinding = { name = name, set = set } end)
end

local function option_row(mod_id, option, value, y, set)
  pen.line(option.label, 13, pen.TEXT, X, y, INNER - 110)
  if option.kind == "key" then return draw_key_binding(mod_id .. "/" .. option.id, value, y, set) end
  if option.kind == "toggle" then return switch(value, y, function() set({ flag = not value }) end) end
  if option.kind == "text" then return pen.line(value, 13, pen.FAINT, X + INNER - 110, y, 110, "right") end
  local label = tostring(value)
  for index, choice in ipairs(option.choices or {}) do
    if choice == value then label = option.labels[index] or choice end
  end
  pen.line(label, 13, pen.TEXT, X + INNER - 94, y, 78, "center")
  for step, arrow in pairs({ [-1] = "‹", [1] = "›" }) do
    local x = X + INNER - 55 + step * 47
    pen.line(arrow, 17, pen.TEAL, x - 10, y - 4, 20, "center")
    button(x - 14, y - 3, 28, 22, function()
      if option.kind == "number" then
        return set({ number = math.max(option.min, math.min(option.max, value + step * option.step)) })
      end
      for index, choice in ipairs(option.choices) do
        if choice == value then set({ text = option.choices[(index - 1 + step) % #option.choices + 1] }) end
      end
    end)
  end
end

local function mod_card(mod, top, send)
  local info, y = mod.info, top + 24
  local function update(request)
    request.modId = info.id
    send("Game/UpdateMod", request)
  end
  pen.line(info.name ~= "" and info.name or info.id, 15, pen.TEXT, X, top, INNER - 130)
  pen.line(info.state, 12, STATES[info.state] or pen.RED, X + INNER - 130, top + 2, 90, "right")
  switch(mod.enabled, top + 1, function() update({ enabled = not mod.enabled }) end)
  y = y + pen.text(info.description, 12, pen.FAINT, X, y, INNER)
  for _, id in ipairs(info.permissions) do
    pen.line(PERMISSIONS[id] or id, 13, mod.permissions[id] and pen.TEXT or pen.GOLD, X, y + 8, INNER - 40)
    switch(mod.permissions[id], y + 8, function() update({ permissions = { [id] = not mod.permissions[id] } }) end)
    y = y + 24
  end
  for _, option in ipairs(mod.options) do
    local function set(value) update({ options = { [option.id] = value } }) end
    option_row(info.id, option, mod.values[option.id], y + 8, set)
    y = y + 24
  end
  if info.fault then y = y + 8 + pen.text(info.fault.message, 12, pen.RED, X, y + 8, INNER) end
  if info.state == "quarantined" then
    pen.line("Start it again", 13, pen.TEAL, X, y + 8, INNER)
    button(X, y + 5, INNER, 22, function() send("Game/Retry", { modId = info.id }) end)
    y = y + 24
  end
  return y - top
end

local PAGES = {}

---@param conflicts {message: string}[]
---@param top number
---@return number height
local function draw_conflicts(conflicts, top)
  local y = top + 16
  pen.line(#conflicts == 1 and "1 conflict" or #conflicts .. " conflicts", 13, pen.GOLD, X, top, INNER)
  for index = 1, math.min(#conflicts, MAX_LISTED_CONFLICTS) do
    y = y + 6 + pen.text(conflicts[index].message, 12, pen.TEXT, X, y + 6, INNER)
  end
  return y - top
end

function PAGES.mods(card, _, snapshot, send)
  local conflicts = snapshot.state.conflicts
  if #conflicts > 0 then card(function(y) return draw_conflicts(conflicts, y) end) end
  local sidecar = snapshot.state.sidecar
  if #snapshot.state.mods == 0 then
    local is_faulty = sidecar and sidecar.fault ~= ""
    card(function(y) return pen.text(is_faulty and sidecar.fault or "No mods yet.", 13, pen.FAINT, X, y, INNER) end)
  end
  for _, mod in ipairs(snapshot.state.mods) do card(function(y) return mod_card(mod, y, send) end) end
end

function PAGES.inventory(card, fight)
  card(function(y)
    for index, kind in ipairs({ "pearl", "heart", "harpoon" }) do
      local x = X + (index - 1) * INNER / 3
      art.item(kind, x + 16, y + 16, 1.5)
      pen.line(tostring(fight.inventory[kind]), 22, pen.TEXT, x + 42, y + 3, 70)
    end
    return 32
  end)
  card(function(y)
    local all = { unpack(fight:list_species(), 1, MAX_LISTED_SPECIES) }
    pen.line("In these waters", 13, pen.GOLD, X, y, INNER)
    for index, it in ipairs(all) do
      local species, top = it.value, y + index * 46 - 18
      local facts = ("%d health, from wave %d"):format(species.health, species.firstWave)
      if it.mod ~= "" then facts = facts .. ", by " .. it.mod end
      if #it.patchedBy > 0 then facts = facts .. ", patched" end
      art.creature(species, X + 22, top + 16, 0, 1.1, love.timer.getTime() / 2)
      pen.line(species.name, 15, pen.TEXT, X + 56, top, INNER - 56)
      pen.line(facts, 12, pen.FAINT, X + 56, top + 19, INNER - 56)
    end
    return #all * 46 + 18
  end)
end

-- Gives the chosen tab, and where the strip ends.
local function strip(snapshot)
  local tabs, x, y, place = { unpack(snapshot.tabs.gameTabs) }, LEFT + 16, 16, nil
  for _, tab in ipairs(snapshot.tabs.tabs) do tabs[#tabs + 1] = tab end
  for index, tab in ipairs(tabs) do
    local width = math.min(pen.font(13):getWidth(tab.title) + 28, WIDTH - 32)
    if x + width > LEFT + WIDTH - 16 then x, y = LEFT + 16, y + 36 end
    if tab.key == chosen then place = index end
    pen.box(tab.key == chosen and pen.TEAL or "#122b3a", x, y, width, 30, 15)
    pen.line(tab.title, 13, tab.key == chosen and "#0b1d2a" or pen.TEXT, x, y + 7, width, "center")
    button(x, y, width, 30, function() chosen, scrolled = tab.key, 0 end)
    x = x + width + 6
  end
  following = tabs[(place or 0) % #tabs + 1].key
  -- While the chosen tab's mod is down, the Mods tab says why.
  return tabs[place or 2], y + 44
end

function sidebar.draw(fight, snapshot, send)
  buttons = {}
  pen.box("#0b1d2a", LEFT, 0, WIDTH, HEIGHT)
  local tab, top = strip(snapshot)
  local strip_buttons, y, count = #buttons, top - scrolled, 0
  local function card(draw)
    count = count + 1
    pen.box("#122b3a", LEFT + 16, y, WIDTH - 32, (heights[count] or 0) + 26, 10)
    heights[count] = draw(y + 13)
    y = y + heights[count] + 36
  end
  local function panels(list)
    for _, panel in ipairs(list or {}) do
      card(function(at) return draw_panel(panel, X, at, INNER, { button = button, send = send }) end)
    end
  end
  pen.within(LEFT, top, WIDTH, HEIGHT - top, function()
    panels(tab.top)
    if PAGES[tab.key] then PAGES[tab.key](card, fight, snapshot, send) end
    panels(tab.panels or tab.bottom)
  end)
  for index = #buttons, strip_buttons + 1, -1 do
    if buttons[index].y < top then table.remove(buttons, index) end
  end
  scrolled = math.min(scrolled, math.max(0, y + scrolled - HEIGHT))
end

-- Returns true if the key was for a key option. Escape cancels, and Backspace unbinds.
---@param key string
---@return boolean
function sidebar.capture_key(key)
  if not rebinding then return false end
  if key ~= "escape" then rebinding.set({ text = key == "backspace" and "" or key }) end
  rebinding = nil
  return true
end

function sidebar.click(x, y)
  rebinding = nil
  for _, it in ipairs(buttons) do
    if x >= it.x and x < it.x + it.width and y >= it.y and y < it.y + it.height then return it.action() end
  end
end

function sidebar.next_tab() chosen, scrolled = following or chosen, 0 end
function sidebar.scroll(pixels) scrolled = math.max(0, scrolled + pixels) end

return sidebar
