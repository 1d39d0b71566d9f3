-- Draws the panels of mods' tabs. Each function gives the height that it used.

local pen = require("pen")

local g, KINDS = love.graphics, {}
local COLORS = {
  pen.GOLD, pen.TEAL, pen.RED, "#d79bff", "#6ea8ff", "#a6e05a",
  "#ff9ad5", "#f2f2f2", "#ff9440", "#8f86ff", "#b58c66", "#8296a3",
}
local MOST_POINTS = 2000
-- By key. False while one is on its way, or if LÖVE cannot read it.
local pictures = {}

local function shown(field) return field.availability == "ready" and field.text or "–" end
local function is_within(number, scale) return number >= scale.min and number <= scale.max end

local function share(number, scale)
  local span = scale.max - scale.min
  return span > 0 and math.max(0, math.min(1, ((number or 0) - scale.min) / span)) or 0
end

function KINDS.text(text, x, y, width)
  return pen.text(text, 13, pen.TEXT, x, y, width)
end

function KINDS.metrics(metrics, x, y, width)
  for index, field in ipairs(metrics.fields) do
    local left, top = x + (index - 1) % 3 * width / 3, y + math.floor((index - 1) / 3) * 52
    pen.line(shown(field), 22, pen.TEXT, left, top, width / 3 - 6)
    pen.line(field.label, 12, pen.FAINT, left, top + 27, width / 3 - 6)
  end
  return math.ceil(#metrics.fields / 3) * 52 - 8
end

function KINDS.bars(bars, x, y, width)
  for index, field in ipairs(bars.fields) do
    local top = y + (index - 1) * 32
    pen.line(field.label, 13, pen.TEXT, x, top, width - 80)
    pen.line(shown(field), 13, pen.FAINT, x + width - 80, top, 80, "right")
    pen.box("#1d3a4a", x, top + 18, width, 6, 3)
    local zero, reach = width * share(0, bars), width * share(field.number, bars)
    pen.box(pen.TEAL, x + math.min(zero, reach), top + 18, math.abs(reach - zero), 6, 3)
  end
  return #bars.fields * 32 - 6
end

function KINDS.radar(radar, x, y, width)
  local middle, centre, outline = x + width / 2, y + 90, {}
  for index, field in ipairs(radar.fields) do
    local angle = 2 * math.pi * (index - 1) / #radar.fields
    local across, down, reach = math.sin(angle), -math.cos(angle), 66 * share(field.number, radar)
    pen.color("#2a4d60")
    g.line(middle, centre, middle + across * 66, centre + down * 66)
    pen.line(field.label, 12, pen.FAINT, middle + across * 115 - 45, centre + down * 80 - 7, 90, "center")
    outline[2 * index - 1], outline[2 * index] = middle + across * reach, centre + down * reach
  end
  pen.color(pen.TEAL)
  g.polygon("line", outline)
  return 180
end

function KINDS.timeline(timeline, x, y, width)
  pen.box("#0b1d2a", x, y, width, 90, 4)
  for index, series in ipairs(timeline.series) do
    local color, curve = COLORS[index], {}
    for at, value in ipairs(series.points) do
      curve[2 * at - 1] = x + 4 + (width - 8) * (at - 1) / (#series.points - 1)
      curve[2 * at] = y + 86 - 80 * share(value, timeline)
    end
    pen.line(series.label, 12, color, x + (index - 1) * width / 2, y + 96, width / 2)
    if #curve >= 4 then g.line(curve) end
  end
  return 110
end

function KINDS.plot(plot, x, y, width)
  local function across(value) return x + 44 + (width - 44) * share(value, plot.x) end
  local function down(value) return y + 120 - 120 * share(value, plot.y) end
  pen.box("#0b1d2a", x + 44, y, width - 44, 120, 4)
  for _, it in ipairs(plot.y.ticks) do pen.line(it.text, 12, pen.FAINT, x, down(it.value) - 7, 40, "right") end
  for _, it in ipairs(plot.x.ticks) do
    pen.line(it.text, 12, pen.FAINT, across(it.value) - 25, y + 124, 50, "center")
  end
  for index, series in ipairs(plot.series) do
    local row, column = math.floor((index - 1) / 4), (index - 1) % 4
    pen.line(series.label, 12, COLORS[index], x + column * width / 4, y + 142 + 14 * row, width / 4 - 4)
    local last
    for at = 1, #series.points, math.max(1, math.ceil(#series.points / MOST_POINTS)) do
      local point = series.points[at]
      local left, right, top = across(point.x - plot.binWidth / 2), across(point.x + plot.binWidth / 2), down(point.y)
      if plot.style == "histogram" then
        g.rectangle("fill", left, math.min(top, down(0)), right - left, math.abs(down(0) - top))
      elseif plot.style == "line" and last then
        g.line(across(last.x), down(last.y), left, top)
      elseif is_within(point.x, plot.x) and is_within(point.y, plot.y) then
        g.rectangle("fill", left - 1.5, top - 1.5, 3, 3)
      end
      last = point
    end
  end
  return 142 + 14 * math.ceil(#plot.series / 4)
end

function KINDS.table(list, x, y, width, ui)
  local function cell(text, color, index, top)
    local column, align = width / #list.columns, list.columns[index].isNumeric and "right" or "left"
    pen.line(text, 12, color, x + (index - 1) * column, top, column - 6, align)
  end
  for index, column in ipairs(list.columns) do cell(column.label, pen.FAINT, index, y) end
  for place, row in ipairs(list.rows) do
    local is_button = list.action ~= "" and row.id
    for index, text in ipairs(row.cells) do cell(text, is_button and pen.TEAL or pen.TEXT, index, y + place * 20) end
    if is_button then ui.act(x, y + place * 20 - 3, width, 20, list.action, row.id) end
  end
  return 20 * #list.rows + 16 + (#list.rows == 0 and pen.text(list.empty, 12, pen.FAINT, x, y + 18, width) or 0)
end

function KINDS.buttons(row, x, y, width, ui)
  for index, button in ipairs(row.buttons) do
    local left, top = x + (index - 1) % 2 * (width + 8) / 2, y + math.floor((index - 1) / 2) * 36
    pen.box("#1d4457", left, top, (width - 8) / 2, 28, 8)
    pen.line(button.label, 13, pen.TEXT, left, top + 6, (width - 8) / 2, "center")
    ui.act(left, top, (width - 8) / 2, 28, button.id)
  end
  return math.ceil(#row.buttons / 2) * 36 - 8
end

function KINDS.image(image, x, y, width, ui)
  if pictures[image.key] == nil then
    pictures[image.key] = false
    ui.send("Tabs/GetImage", { key = image.key }, function(file)
      local bytes = love.data.decode("string", "base64", file.data)
      local is_read, picture = pcall(g.newImage, love.filesystem.newFileData(bytes, "picture.png"))
      pictures[image.key] = is_read and picture
    end)
  end
  if not pictures[image.key] then return pen.text(image.alt, 13, pen.FAINT, x, y, width) end
  local scale = math.min(1, width / image.width, 300 / image.height)
  pen.color("#ffffff")
  g.draw(pictures[image.key], x, y, 0, scale)
  return image.height * scale
end

-- `ui.button` makes an area clickable, and `ui.send` calls the host.
return function(panel, x, y, width, ui)
  function ui.act(left, top, wide, high, id, row)
    ui.button(left, top, wide, high, function()
      local row_id = type(row) == "string" and { text = row } or row and { number = row }
      ui.send("Tabs/Act", { modId = panel.modId, id = id, row = row_id })
    end)
  end
  local heading = panel.title ~= "" and 24 or 0
  pen.line(panel.title, 13, pen.GOLD, x, y, width)
  g.setLineWidth(2)
  g.setLineJoin("bevel")
  for kind, draw in pairs(KINDS) do
    if panel[kind] then return heading + draw(panel[kind], x, y + heading, width, ui) end
  end
  return heading
end
