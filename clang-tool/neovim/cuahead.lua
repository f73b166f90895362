-- For Neovim 0.11 and later. Copy it into init.lua, or into plugin/.
vim.lsp.config("cuahead", {
  cmd = { "cuahead", "lsp" },
  filetypes = { "cuda", "cpp", "c" },
  root_markers = { ".cuahead.yaml", ".git", "compile_commands.json" },
})
vim.lsp.enable("cuahead")
