package stdlib

var (
	TreeKey    = treeKey
	PackedTree = packedTree
)
