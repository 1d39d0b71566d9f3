-- Colours and text. A mod's text is only ever drawn as text.

local utf8 = require("utf8")

local g = love.graphics
local pen = { TEXT = "#e8f4f4", FAINT = "#8aa6b1", GOLD = "#ffd166", TEAL = "#4fe0cb", RED = "#ff7d8c" }
local fonts = {}

-- "#rrggbb" or "#rrggbbaa".
function pen.color(hex, opacity)
  local function part(at) return (tonumber(hex:sub(at, at + 1), 16) or 255) / 255 end
  g.setColor(part(2), part(4), part(6), part(8) * (opacity or 1))
end

function pen.font(size)
  fonts[size] = fonts[size] or g.newFont(size, "normal", 2)
  return fonts[size]
end

function pen.box(color, x, y, width, height, radius)
  pen.color(color)
  if width > 0 then g.rectangle("fill", x, y, width, height, radius or 0) end
end

-- Wraps the text to the width, and gives its height.
function pen.text(text, size, color, x, y, width, align)
  local font = pen.font(size)
  local _, lines = font:getWrap(text, width)
  pen.color(color)
  g.printf(text, font, x, y, width, align)
  return #lines * font:getHeight()
end

-- As much of the text as fits on one line.
function pen.line(text, size, color, x, y, width, align)
  text = text:sub(1, (utf8.offset(text, 100) or 0) - 1)
  local _, lines = pen.font(size):getWrap(text, width)
  if #lines > 1 then _, lines = pen.font(size):getWrap(text, width - size) end
  pen.text((lines[1] or "") .. (#lines > 1 and "…" or ""), size, color, x, y, width, align)
end

-- Calls `draw` with all outside the rectangle cut off.
function pen.within(x, y, width, height, draw)
  local left, top = g.transformPoint(x, y)
  local right, bottom = g.transformPoint(x + width, y + height)
  g.push("all")
  g.setScissor(left, top, right - left, bottom - top)
  draw()
  g.pop()
end

return pen
