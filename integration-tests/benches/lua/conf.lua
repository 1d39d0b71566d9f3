dofile(love.filesystem.getSource() .. "/../../engines/values/lua/conf.lua")
