---@meta

---@type fun(value: integer): integer
host_next = host_next

---@type fun(text: string): string
host_echo = host_echo
