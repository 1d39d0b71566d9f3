-- Runs blocking requests to the host on a thread, in order, so that no frame waits for one.

---@alias Callback fun(value: any, message: string?)

---@class RequestQueue
local RequestQueue = {}
RequestQueue.__index = RequestQueue

---@param host table
---@return RequestQueue
function RequestQueue.new(host)
  local queue = { requests = love.thread.newChannel(), responses = love.thread.newChannel(), callbacks = {} }
  queue.thread = love.thread.newThread("control.lua")
  queue.thread:start(host.id, queue.requests, queue.responses)
  return setmetatable(queue, RequestQueue)
end

---@param job {method: string, request: table}|{asset: string, kind: string}
---@param callback Callback?
function RequestQueue:push(job, callback)
  self.requests:push(job)
  table.insert(self.callbacks, callback or false)
end

---@param method string
---@param request table
---@param callback Callback?
function RequestQueue:call(method, request, callback)
  self:push({ method = method, request = request }, callback)
end

function RequestQueue:dispatch_responses()
  while self.responses:getCount() > 0 do
    local response, callback = self.responses:pop(), table.remove(self.callbacks, 1)
    if callback then callback(response.value, response.message) end
  end
end

-- Waits for the queued requests, so that a save in progress is written.
function RequestQueue:stop()
  self.requests:push("stop")
  self.thread:wait()
  self:dispatch_responses()
end

return RequestQueue
