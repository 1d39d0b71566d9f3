dofile(love.filesystem.getSource() .. "/../../values/lua/conf.lua")
