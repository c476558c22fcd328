vim.filetype.add({ extension = { effc = "effc" } })
