-- Mods' images and sounds, by asset key. A key changes with its file, so no entry is ever stale.

local RequestQueue = require("request_queue")

local UNUSED_SECONDS = 60

local assets = {}
---@type RequestQueue
local queue
---@type table<string, {value: any, last_used: number}>
local cache = {}

-- Returns nil until the asset is loaded, and for one that cannot be.
---@param kind "image"|"sound"
---@param key string
---@param create fun(data: love.Data): any
---@return any
local function get_asset(kind, key, create)
  local entry = cache[kind .. key]
  if not entry then
    entry = {}
    cache[kind .. key] = entry
    queue:push({ asset = key, kind = kind }, function(data)
      local is_created, value = pcall(create, data)
      entry.value = data and is_created and value or nil
    end)
  end
  entry.last_used = love.timer.getTime()
  return entry.value
end

---@param host table
function assets.start(host)
  queue = RequestQueue.new(host)
end

---@param key string
---@return love.Image?
function assets.get_image(key)
  return get_asset("image", key, love.graphics.newImage)
end

-- Plays the sound now, or as soon as it is loaded.
---@param key string
function assets.play_sound(key)
  local source = get_asset("sound", key, function(data)
    local loaded = love.audio.newSource(data)
    loaded:play()
    return loaded
  end)
  if source then source:play() end
end

function assets.update()
  queue:dispatch_responses()
  local oldest = love.timer.getTime() - UNUSED_SECONDS
  for name, entry in pairs(cache) do
    if entry.last_used < oldest then cache[name] = nil end
  end
end

function assets.stop()
  queue:stop()
end

return assets
