---@type vim.lsp.Config
return {
  cmd = { "effc", "lsp" },
  filetypes = { "effc" },
  root_markers = { ".git" },
}
