-- Starts, saves and loads runs. The save file holds the fight and the mods' `save` data together.
--
-- The fight is suspended until the host responds. Otherwise mods would handle events that belong
-- to one side of the request on its other side.

local json = require("outrigger.json")

local FILE, FORMAT_VERSION = "run.save", "1"

local saves = {}

---@param body string
---@return string
local function compute_checksum(body)
  return love.data.encode("string", "hex", love.data.hash("sha256", body))
end

-- Renames a complete file into place, so that a crash leaves the previous save.
---@param contents {fight: table, mods: string}
---@return boolean?, string?
local function write_file(contents)
  -- The decoder takes no whitespace, and the encoder escapes any that is in a string.
  local body = json.encode(contents):gsub("[\t\r]", "")
  local text = ("arena-save %s %s\n"):format(FORMAT_VERSION, compute_checksum(body)) .. body
  local is_written, message = love.filesystem.write(FILE .. ".new", text)
  if not is_written then return nil, message end
  local path = love.filesystem.getSaveDirectory() .. "/" .. FILE
  -- Windows does not rename over a file. `read_file` finds the new one if this is interrupted.
  if love.system.getOS() == "Windows" then love.filesystem.remove(FILE) end
  return os.rename(path .. ".new", path)
end

---@return {fight: table, mods: string}?, string?
local function read_file()
  local text = love.filesystem.read(love.filesystem.getInfo(FILE) and FILE or FILE .. ".new")
  if not text then return nil, "there is no saved run" end
  local version, checksum, body = text:match("^arena%-save (%d+) (%x+)\r?\n(.-)%s*$")
  if version and version ~= FORMAT_VERSION then return nil, FILE .. " is from a newer Arena" end
  if not body or compute_checksum(body) ~= checksum then return nil, FILE .. " is corrupt" end
  return json.decode(body)
end

---@param label string
---@param names string[]?
---@return string
local function format_list(label, names)
  return names and #names > 0 and (" %s: %s."):format(label, table.concat(names, ", ")) or ""
end

---@param fight Fight
---@param queue RequestQueue
---@param method string
---@param request table
---@param callback Callback
local function call_while_suspended(fight, queue, method, request, callback)
  fight.is_suspended = true
  queue:call(method, request, function(response, message)
    fight.is_suspended = false
    callback(response, message)
  end)
end

---@param fight Fight
---@param queue RequestQueue
function saves.start_run(fight, queue)
  call_while_suspended(fight, queue, "Saves/New", { seed = love.math.random(2 ^ 30) }, function(_, message)
    fight:begin()
    if message then fight:show_notice("Mods may still have the last run's data: " .. message) end
  end)
end

---@param fight Fight
---@param queue RequestQueue
function saves.save_run(fight, queue)
  call_while_suspended(fight, queue, "Saves/Export", {}, function(response, message)
    local is_saved
    if response then is_saved, message = write_file({ fight = fight:export_state(), mods = response.data }) end
    if not is_saved then return fight:show_notice("Cannot save: " .. message) end
    fight:show_notice("Saved." .. format_list("Mods with an earlier state", response.lateMods))
  end)
end

---@param fight Fight
---@param queue RequestQueue
function saves.load_run(fight, queue)
  local contents, read_error = read_file()
  if not contents then return fight:show_notice("Cannot load: " .. read_error) end
  call_while_suspended(fight, queue, "Saves/Load", { data = contents.mods }, function(report, message)
    if not report then return fight:show_notice("Cannot load: " .. message) end
    fight:import_state(contents.fight)
    local differences = format_list("Missing mods", report.missingMods)
      .. format_list("Changed mods", report.changedMods) .. format_list("New mods", report.addedMods)
    fight:show_notice("Loaded." .. differences)
  end)
end

return saves
