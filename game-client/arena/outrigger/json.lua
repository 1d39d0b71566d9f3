-- As much JSON as the library needs. It reads only the library's own text, which is valid and has
-- no spaces between tokens.

local json = {}

-- Encodes as null, for a list or a map whose items may be any JSON value.
json.null = setmetatable({}, { __tostring = function() return "null" end })

-- A table does not say whether it is a list or a map. This whitespace, after the opening bracket,
-- tells the library to let the contract decide.
local TABLE_HINT = "\t\r\t"
local MAX_DEPTH = 256
local MAX_SAFE_INTEGER = 2 ^ 53 - 1

-- LuaJIT compiles loops over `byte`, and interprets patterns.
local byte, sub = string.byte, string.sub
local QUOTE, BACKSLASH, COMMA, OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE = byte('"\\,[]{}', 1, -1)
local LETTER_F, LETTER_N, LETTER_T, SPACE = byte("fnt ", 1, -1)

---@param character string
---@return string
local function escape_character(character)
  return ("\\u%04x"):format(byte(character))
end

---@param text string
---@return string
local function quote(text)
  for index = 1, #text do
    local code = byte(text, index)
    if code < SPACE or code == QUOTE or code == BACKSLASH then
      return '"' .. text:gsub('[%c"\\]', escape_character) .. '"'
    end
  end
  return '"' .. text .. '"'
end

-- Field names recur in every message, so each is quoted once. A collection empties the cache.
local name_caches = setmetatable({}, { __mode = "v" })

---@param number number
---@return string
local function format_number(number)
  if number % 1 ~= 0 then
    local text = ("%.15g"):format(number)
    return tonumber(text) == number and text or ("%.17g"):format(number)
  end
  -- An exponent tells the library that a larger integer may already be rounded.
  return (math.abs(number) <= MAX_SAFE_INTEGER and "%.0f" or "%.17e"):format(number)
end

-- Returns the text of a finite number, a boolean or a 64-bit integer cdata, or nil for other values.
---@param value any
---@return string?
local function format_scalar(value)
  local kind = type(value)
  if kind == "number" and value - value == 0 then return format_number(value) end
  if kind == "boolean" then return tostring(value) end
  return kind == "cdata" and tostring(value):match("^(%-?%d+)U?LL$") or nil
end

-- Returns the length of a table whose keys are exactly 1 to n, or nil for any other table.
---@param value table
---@return integer?
local function get_sequence_length(value)
  local count = 0
  for _ in pairs(value) do
    count = count + 1
    if value[count] == nil then return nil end
  end
  return count > 0 and count or nil
end

-- Appends the text of `value` to the `count` items of `parts`, and returns the new count.
---@param value any
---@param depth integer
---@param parts string[]
---@param count integer
---@param names table<string, string>
---@return integer
local function encode(value, depth, parts, count, names)
  local kind = type(value)
  count = count + 1
  if kind == "string" then
    parts[count] = quote(value)
    return count
  elseif kind == "nil" or rawequal(value, json.null) then
    parts[count] = "null"
    return count
  elseif kind ~= "table" then
    -- The library rejects this marker with the path of the field.
    parts[count] = format_scalar(value) or '{"\\u0000notJson":' .. quote(tostring(value)) .. "}"
    return count
  end
  if depth > MAX_DEPTH then error("the table contains itself, or is nested over " .. MAX_DEPTH .. " levels deep", 0) end
  local start, length = count, rawget(value, 1) ~= nil and get_sequence_length(value)
  if length then
    parts[start] = "[" .. TABLE_HINT
    for index = 1, length do
      count = encode(value[index], depth + 1, parts, count, names) + 1
      parts[count] = ","
    end
    parts[count] = "]"
    return count
  end
  parts[start] = "{"
  for key, item in pairs(value) do
    local name = names[key]
    if type(key) ~= "string" then
      name = format_scalar(key)
      if not name then error("a table key must be a string, a number or a boolean, got " .. tostring(key), 0) end
      if type(key) == "number" then parts[start] = "{" .. TABLE_HINT end
      name = quote(name) .. ":"
    elseif not name then
      name = quote(key) .. ":"
      names[key] = name
    end
    parts[count + 1] = name
    count = encode(item, depth + 1, parts, count + 1, names) + 1
    parts[count] = ","
  end
  parts[count] = count == start and "{" .. TABLE_HINT .. "}" or "}"
  return count
end

---@param value any
---@return string
function json.encode(value)
  local parts, names = {}, name_caches[1] or {}
  name_caches[1] = names
  encode(value, 1, parts, 0, names)
  return table.concat(parts)
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }

---@param text string
---@param from integer
---@return string, integer
local function read_string(text, from)
  local stop = from
  while byte(text, stop) ~= QUOTE and byte(text, stop) ~= BACKSLASH and stop <= #text do stop = stop + 1 end
  if byte(text, stop) == QUOTE then return sub(text, from, stop - 1), stop + 1 end
  local parts = {}
  repeat
    parts[#parts + 1] = text:sub(from, stop - 1)
    local escape = text:sub(stop + 1, stop + 1)
    -- Only control characters come as numbers.
    if escape == "u" then
      parts[#parts + 1], from = string.char(tonumber(text:sub(stop + 2, stop + 5), 16)), stop + 6
    else
      parts[#parts + 1], from = ESCAPES[escape] or escape, stop + 2
    end
    stop = text:find('["\\]', from)
  until text:sub(stop, stop) == '"'
  return table.concat(parts) .. text:sub(from, stop - 1), stop + 1
end

---@param text string
---@param at integer
---@return any, integer
local function read(text, at)
  local first = assert(byte(text, at), "the JSON text is truncated")
  if first == QUOTE then return read_string(text, at + 1) end
  if first == LETTER_T then return true, at + 4 end
  if first == LETTER_F then return false, at + 5 end
  if first == LETTER_N then return nil, at + 4 end
  if first ~= OPEN_BRACE and first ~= OPEN_BRACKET then
    local stop, code = at
    repeat
      stop = stop + 1
      code = byte(text, stop)
    until code == COMMA or code == CLOSE_BRACE or code == CLOSE_BRACKET or not code
    return tonumber(sub(text, at, stop - 1)), stop
  end
  local second = byte(text, at + 1)
  if second == CLOSE_BRACE or second == CLOSE_BRACKET then return {}, at + 2 end
  local items, count = {}, 0
  repeat
    count = count + 1
    local key = count
    if first == OPEN_BRACE then key, at = read_string(text, at + 2) end
    items[key], at = read(text, at + 1)
  until byte(text, at) ~= COMMA
  return items, at + 1
end

-- null becomes nil.
function json.decode(text)
  return (read(text, 1))
end

return json
