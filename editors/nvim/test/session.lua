-- Edits main.effc in the current directory, whose contract has the MCP server `inner`. TestNeovim runs it.
local patience = 120000

---@param what string
---@param got any
---@param want any
local function check(what, got, want)
  assert(vim.deep_equal(got, want), ("%s: got %s, want %s"):format(what, vim.inspect(got), vim.inspect(want)))
end

---@param what string
---@param condition fun(): boolean
local function await(what, condition)
  assert(vim.wait(patience, condition, 10), "never saw " .. what .. ": " .. vim.inspect(vim.diagnostic.get(0)))
end

---@param number integer
---@return string
local function line(number)
  return vim.api.nvim_buf_get_lines(0, number - 1, number, true)[1]
end

--- Puts the cursor at the start of the first match of a pattern.
---@param pattern string
local function go(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, "there is no " .. pattern)
end

---@param method vim.lsp.protocol.Method.ClientToServer.Request
---@return any
local function ask(method)
  local answers = vim.lsp.buf_request_sync(0, method, vim.lsp.util.make_position_params(0, "utf-16"), patience)
  local _, answer = next(answers or {})
  return assert(answer, "no answer to " .. method).result
end

vim.cmd.edit("main.effc")
check("file", { vim.bo.filetype, vim.bo.fileformat, vim.bo.bomb }, { "effc", "dos", true })
await("an error", function()
  return #vim.diagnostic.get(0) == 1
end)
local typo = vim.diagnostic.get(0)[1]
check("the error's place", line(typo.lnum + 1):sub(typo.col + 1, typo.end_col), "fase")

go("fase")
vim.lsp.buf.code_action({ apply = true })
await("the quick fix", function()
  return #vim.diagnostic.get(0) == 0
end)

vim.lsp.inlay_hint.enable(true)
await("a hint", function()
  return #vim.lsp.inlay_hint.get({ bufnr = 0 }) == 1
end)
check("hint", vim.lsp.inlay_hint.get({ bufnr = 0 })[1].inlay_hint.label, "uses inner.check")

go("vet()$")
check("hover", ask("textDocument/hover").contents.value, "```effc\nfun vet(): Json uses inner.check\n```")

go([[+\zsface]])
vim.lsp.buf.rename("smile")
await("the new name", function()
  return line(2):find("smile") ~= nil
end)
vim.lsp.buf.format({ timeout_ms = patience })
check("renamed and formatted", line(2), 'val smile = "😀"; fun vet() = inner.check("😀é" + smile)')

go([[+ \zssmile]])
vim.lsp.buf.definition()
await("the definition", function()
  return vim.deep_equal(vim.api.nvim_win_get_cursor(0), { 2, 4 })
end)

vim.api.nvim_buf_set_lines(0, 3, 3, true, { 'println("😀" + inner.', "effect Log { }" })
vim.o.virtualedit = "onemore"
vim.fn.cursor(4, #line(4) + 1)
local tools = vim.tbl_map(function(item)
  return item.label
end, ask("textDocument/completion").items)
check("tools", tools, { "check", "describe", "run" })
check("highlighting", vim.fn.synIDattr(vim.fn.synID(5, 1, 1), "name"), "effcKeyword")
io.stdout:write("the session passed\n")
