-- Does what a user would: waits for a hint, picks actions from the menu, and saves.
local function wait_for(what, condition)
  assert(vim.wait(120000, condition, 20), "no " .. what)
end

local function pick(words, title)
  wait_for("hint on " .. words, function()
    vim.fn.search(words, "cw")
    return #vim.diagnostic.get(0, { lnum = vim.fn.line(".") - 1 }) > 0
  end)
  vim.ui.select = function(items, _, choose)
    choose(vim.iter(items):find(function(item)
      return item.action.title:match(title)
    end))
  end
  local before = vim.b.changedtick
  vim.lsp.buf.code_action()
  wait_for("edit from " .. title, function()
    return vim.b.changedtick ~= before
  end)
end

vim.cmd.edit(arg[1])
pick("float \\*in", "^Add const __restrict__")
pick("for (", "^Prefetch this loop 8 ")
vim.cmd.wall()
