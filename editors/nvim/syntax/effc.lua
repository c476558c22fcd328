-- A script is Kotlin, with a few more words.
vim.cmd("runtime! syntax/kotlin.vim")
vim.cmd(
  [[syntax match effcKeyword /\v\.@1<!<(handle\ze\s*\{|mask\ze\<|(without|resume)\ze\s*\(|(effect|export|uses|with|shallow)\ze\s+\h)/]]
)
vim.api.nvim_set_hl(0, "effcKeyword", { link = "Keyword", default = true })
vim.b.current_syntax = "effc"
