-- The C library, for LuaJIT. Tables go in and come out; a mistake raises an error.

local ffi = require("ffi")
local json = require(... .. ".json")

ffi.cdef([[
typedef struct OutriggerHost OutriggerHost;
struct OutriggerHost *outrigger_start(const char *config_json);
void outrigger_stop(struct OutriggerHost *host);
const char *outrigger_last_error(void);
bool outrigger_queue_was_full(void);
bool outrigger_emit(struct OutriggerHost *host, const char *name, const char *json);
bool outrigger_emit_to(struct OutriggerHost *host, const char *mod_id, const char *name, const char *json);
bool outrigger_press_key(struct OutriggerHost *host, const char *key);
const char *outrigger_apply(struct OutriggerHost *host, const char *name, const char *json);
const uint8_t *outrigger_asset(struct OutriggerHost *host, const char *key, size_t *length);
uint64_t outrigger_ask(struct OutriggerHost *host, const char *name, const char *json, uint32_t deadline_ms);
bool outrigger_answer(struct OutriggerHost *host, uint64_t request, const char *json);
bool outrigger_refuse(struct OutriggerHost *host, uint64_t request, const char *reason);
void outrigger_end_frame(struct OutriggerHost *host);
const char *outrigger_poll(struct OutriggerHost *host);
const char *outrigger_outline(struct OutriggerHost *host);
const char *outrigger_part(struct OutriggerHost *host, uint64_t number);
uint64_t outrigger_revision(struct OutriggerHost *host);
double outrigger_now_ms(void);
const char *outrigger_control(struct OutriggerHost *host, const char *method, const char *json);
]])

-- Windows searches the executable's directory by itself, and Linux's dlopen does not.
local function find_library_beside_executable()
  if ffi.os ~= "Linux" then return nil end
  ffi.cdef("long readlink(const char *path, char *buffer, size_t size);")
  local buffer = ffi.new("char[4096]")
  local length = tonumber(ffi.C.readlink("/proc/self/exe", buffer, 4096))
  local path = ffi.string(buffer, math.max(length, 0)):gsub("[^/]+$", "liboutrigger.so")
  local file = io.open(path)
  return file and file:close() and path
end

local C = ffi.load(os.getenv("OUTRIGGER_LIBRARY") or find_library_beside_executable() or "outrigger")

local outrigger, Host = {}, {}
Host.__index = Host

local function last_error()
  return ffi.string(C.outrigger_last_error())
end

-- False when the queue was full, which is no mistake of the game's.
local function sent(is_sent)
  if not is_sent and not C.outrigger_queue_was_full() then error(last_error(), 3) end
  return is_sent
end

function outrigger.start(config)
  local handle = C.outrigger_start(json.encode(config or {}))
  if handle == nil then error(last_error(), 2) end
  return outrigger.borrow(tonumber(ffi.cast("uintptr_t", handle)))
end

-- The host with this `id`, for another thread to call `control` on.
function outrigger.borrow(id)
  return setmetatable({ id = id, handle = ffi.cast("OutriggerHost *", id), asked = {}, parts = {}, entries = {} }, Host)
end

function outrigger.now_ms()
  return C.outrigger_now_ms()
end

function Host:stop()
  C.outrigger_stop(self.handle)
end

function Host:emit(name, event)
  return sent(C.outrigger_emit(self.handle, name, json.encode(event or {})))
end

function Host:emit_to(mod_id, name, event)
  return sent(C.outrigger_emit_to(self.handle, mod_id, name, json.encode(event or {})))
end

-- Only the mod that binds `key` receives it.
function Host:press_key(key)
  return sent(C.outrigger_press_key(self.handle, key))
end

-- Applies mods' rules now, and returns the whole message after them.
function Host:apply(name, message)
  local text = C.outrigger_apply(self.handle, name, json.encode(message))
  if text == nil then error(last_error(), 2) end
  return json.decode(ffi.string(text))
end

-- A later `pump` calls `on_answers` once, with a list of {mod, value} and the ids of the mods that missed it.
function Host:ask(name, argument, deadline_ms, on_answers)
  local ticket = tonumber(C.outrigger_ask(self.handle, name, json.encode(argument), deadline_ms))
  if sent(ticket ~= 0) then self.asked[ticket] = on_answers else on_answers({}, {}) end
end

function Host:answer(request, answer)
  return sent(C.outrigger_answer(self.handle, request, json.encode(answer)))
end

function Host:refuse(request, reason)
  return sent(C.outrigger_refuse(self.handle, request, reason))
end

-- Gives each other message to `on_message`, and ends the frame.
function Host:pump(on_message)
  while true do
    local text = C.outrigger_poll(self.handle)
    if text == nil then break end
    local message = json.decode(ffi.string(text))
    if message.kind == "answers" then
      local on_answers = self.asked[message.ticket]
      self.asked[message.ticket] = nil
      on_answers(message.answers, message.missed)
    else
      on_message(message)
    end
  end
  C.outrigger_end_frame(self.handle)
end

-- A table that is decoded when a field is first read, since a game uses few of those that change.
local function decode_lazily(text, fields)
  return setmetatable(fields or {}, { __index = function(object, field)
    local decoded = json.decode(text)
    for key, value in pairs(fields and { value = decoded } or decoded) do object[key] = value end
    return setmetatable(object, nil)[field]
  end })
end

local function read_part(host, number)
  return ffi.string(C.outrigger_part(host.handle, number))
end

-- Returns each name's list of {mod, value, patchedBy}. Only the entries that are new are copied.
local function read_declarations(host, index_number)
  local previous, entries, declarations = host.entries, {}, {}
  for name, groups in pairs(json.decode(read_part(host, index_number))) do
    local list = {}
    for _, group in ipairs(groups) do
      for number = group.first, group.first + group.count - 1 do
        entries[number] = previous[number]
          or decode_lazily(read_part(host, number), { mod = group.mod, patchedBy = group.patchedBy })
        list[#list + 1] = entries[number]
      end
    end
    declarations[name] = list
  end
  host.entries = entries
  return declarations
end

-- Returns the same table until anything changes. An unchanged panel, layer or declaration in it
-- stays the same table too.
function Host:snapshot()
  if self.shown and self.shown.revision == tonumber(C.outrigger_revision(self.handle)) then return self.shown end
  local text, previous_parts = C.outrigger_outline(self.handle), self.parts
  if text == nil then error(last_error(), 2) end
  local function fill(node, decode)
    if type(node) ~= "table" then return node end
    if node.part then
      self.parts[node.part] = previous_parts[node.part] or decode(read_part(self, node.part))
      return self.parts[node.part]
    end
    for key, value in pairs(node) do node[key] = fill(value, decode) end
    return node
  end
  local outline = json.decode(ffi.string(text))
  local index_number = outline.declared.part
  self.parts = { [index_number] = previous_parts[index_number] or read_declarations(self, index_number) }
  self.shown = {
    revision = outline.revision,
    tabs = fill(outline.tabs, decode_lazily),
    stage = fill(outline.stage, json.decode),
    state = fill(outline.state, json.decode),
    declarations = self.parts[index_number],
  }
  return self.shown
end

-- Waits, so it is not for the game thread. Gives the answer, or nil and the cause.
function Host:control(method, request)
  local text = C.outrigger_control(self.handle, method, json.encode(request or {}))
  if text == nil then return nil, last_error() end
  return json.decode(ffi.string(text))
end

-- Waits, so it is not for the game thread. Returns the bytes behind an asset's key, or nil and the cause.
function Host:asset(key)
  local length = ffi.new("size_t[1]")
  local bytes = C.outrigger_asset(self.handle, key, length)
  if bytes == nil then return nil, last_error() end
  return ffi.string(bytes, length[0])
end

return outrigger
