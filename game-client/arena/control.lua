-- The thread of a RequestQueue: it makes the calls to the host that block.

require("love.data")
require("love.image")
require("love.sound")

local MAX_ASSET_BYTES, MAX_IMAGE_SIDE = 2 ^ 20, 1024

local host_id, requests, responses = ...
local host = require("outrigger").borrow(host_id)

---@type table<string, fun(file: love.FileData): love.Data>
local DECODERS = { sound = love.sound.newSoundData }

function DECODERS.image(file)
  local header = file:getString():sub(1, 24)
  assert(#header == 24 and header:sub(2, 4) == "PNG", "LÖVE can decode only PNG images")
  local width, height = love.data.unpack(">I4I4", header, 17)
  assert(math.max(width, height) <= MAX_IMAGE_SIDE, "a side is longer than " .. MAX_IMAGE_SIDE .. " pixels")
  return love.image.newImageData(file)
end

---@param kind "image"|"sound"
---@param key string
---@return love.Data
local function decode_asset(kind, key)
  local bytes = assert(host:asset(key))
  assert(#bytes <= MAX_ASSET_BYTES, "it is larger than " .. MAX_ASSET_BYTES .. " bytes")
  -- The decoder is chosen by the key's extension.
  return DECODERS[kind](love.filesystem.newFileData(bytes, key))
end

for job in requests.demand, requests do
  if job == "stop" then break end
  local value, message
  if job.asset then
    local is_decoded, result = pcall(decode_asset, job.kind, job.asset)
    if is_decoded then value = result else message = ("cannot load the asset %s: %s"):format(job.asset, result) end
  else
    value, message = host:control(job.method, job.request)
  end
  if message then io.stderr:write(message, "\n") end
  responses:push({ value = value, message = message })
end
