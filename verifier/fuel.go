package verifier

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// checkFuel proves that the work between two payments is bounded by the size of the code. It needs no call graph:
// a function that pays before it calls anything pays in every cycle of calls that it is part of.
func (f *function) checkFuel() error {
	paying := make([]bool, len(f.ssa.Blocks))
	for i, block := range f.ssa.Blocks {
		paying[i] = slices.ContainsFunc(block.Instrs, f.spends)
	}
	if block := freeCycle(f.ssa.Blocks, paying); block != nil {
		return f.refuse(f.position(block.Instrs), RuleFuel, "a loop in %s can turn without paying fuel with guest.Spend()", f.ssa.Name())
	}
	if call := f.unpaidCall(paying); call != nil {
		return f.refuse(call.Pos(), RuleFuel, "%s can reach this call without paying fuel with guest.Spend()", f.ssa.Name())
	}
	return nil
}

func (f *function) spends(instruction ssa.Instruction) bool {
	call, ok := instruction.(*ssa.Call)
	return ok && coreName(f.guestCallee(&call.Call)) == "Spend"
}

// freeCycle returns a block on a cycle that has no paying block, or nil.
func freeCycle(blocks []*ssa.BasicBlock, paying []bool) *ssa.BasicBlock {
	done, open := slices.Clone(paying), make([]bool, len(blocks))
	var search func(*ssa.BasicBlock) *ssa.BasicBlock
	search = func(block *ssa.BasicBlock) *ssa.BasicBlock {
		if done[block.Index] {
			return nil
		}
		if open[block.Index] {
			return block
		}
		open[block.Index] = true
		for _, next := range block.Succs {
			if found := search(next); found != nil {
				return found
			}
		}
		done[block.Index] = true
		return nil
	}
	for _, block := range blocks {
		if found := search(block); found != nil {
			return found
		}
	}
	return nil
}

// unpaidCall returns a call of script code that some path from the entry reaches before any payment, or nil.
func (f *function) unpaidCall(paying []bool) *ssa.Call {
	seen := make([]bool, len(f.ssa.Blocks))
	for work := []*ssa.BasicBlock{f.ssa.Blocks[0]}; len(work) > 0; work = work[1:] {
		block := work[0]
		if seen[block.Index] {
			continue
		}
		seen[block.Index] = true
		for _, instruction := range block.Instrs {
			if f.spends(instruction) {
				break
			}
			if call, ok := instruction.(*ssa.Call); ok && f.mayCallScript(&call.Call) {
				return call
			}
		}
		if !paying[block.Index] {
			work = append(work, block.Succs...)
		}
	}
	return nil
}

func (f *function) mayCallScript(call *ssa.CallCommon) bool {
	_, isBuiltin := call.Value.(*ssa.Builtin)
	return !isBuiltin && f.guestCallee(call) == nil
}
