vim.lsp.enable("effc")
