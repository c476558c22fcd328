package verifier

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// maxStaticBytes bounds the package's variables and all that startup allocates, which the linker may lay out in full.
const maxStaticBytes = 64 << 20

// function is one function under judgement.
type function struct {
	*script
	typeRules
	ssa *ssa.Function
	// startup is set for Program and the package's initialiser, which run once, before the runtime is ready for the script.
	startup  bool
	operands []*ssa.Value
}

func (s *script) checkFunctions() error {
	// The naive form keeps variables in memory. That saves the one pass that is quadratic, and hides no operation.
	program := ssa.NewProgram(s.files, ssa.NaiveForm|ssa.BareInits)
	for _, imported := range s.pkg.Imports() {
		program.CreatePackage(imported, nil, nil, true)
	}
	pkg := program.CreatePackage(s.pkg, []*ast.File{s.syntax}, s.info, false)
	pkg.Build()

	rules := newTypeRules()
	if err := s.checkGlobals(rules); err != nil {
		return err
	}
	functions := []*ssa.Function{pkg.Func("init")}
	for _, declaration := range s.syntax.Decls {
		if declared, ok := declaration.(*ast.FuncDecl); ok {
			object, _ := s.info.Defs[declared.Name].(*types.Func)
			functions = append(functions, program.FuncValue(object))
		}
	}
	for i, fn := range functions {
		f := &function{script: s, typeRules: rules, ssa: fn, startup: i == 0 || fn == pkg.Func(entryName)}
		if err := f.checkInstructions(); err != nil {
			return err
		}
		if err := f.checkFuel(); err != nil {
			return err
		}
	}
	return nil
}

func (s *script) checkGlobals(rules typeRules) error {
	scope := s.pkg.Scope()
	for _, name := range scope.Names() {
		if global, ok := scope.Lookup(name).(*types.Var); ok {
			if refused := s.checkStatic(rules, global.Type(), maxValueBytes); refused != nil {
				return s.locate(global.Pos(), refused)
			}
		}
	}
	return nil
}

func (s *script) checkStatic(rules typeRules, t types.Type, limit int64) *Error {
	if refused := rules.checkVariable(t, limit); refused != nil {
		return refused
	}
	if s.staticBytes += rules.size(t); s.staticBytes > maxStaticBytes {
		return refusal(RuleSize, "the package's variables and tables have more than %d bytes in all", maxStaticBytes)
	}
	return nil
}

func (f *function) checkInstructions() error {
	for _, param := range f.ssa.Params {
		if refused := f.checkValue(param.Type()); refused != nil {
			return f.locate(param.Pos(), refused)
		}
	}
	for _, block := range f.ssa.Blocks {
		for i, instruction := range block.Instrs {
			refused := f.checkOperation(instruction)
			if refused == nil {
				refused = f.checkOperands(instruction)
			}
			if refused != nil {
				return f.locate(f.position(block.Instrs[i:]), refused)
			}
		}
	}
	return nil
}

// position finds a place for the first of the instructions. One that is implicit has none, and takes its user's.
func (f *function) position(instructions []ssa.Instruction) token.Pos {
	for _, instruction := range instructions {
		if instruction.Pos().IsValid() {
			return instruction.Pos()
		}
	}
	return f.ssa.Pos()
}

func (f *function) checkOperation(instruction ssa.Instruction) *Error {
	switch in := instruction.(type) {
	case *ssa.Jump, *ssa.If, *ssa.Return, *ssa.Phi, *ssa.Extract, *ssa.Store, *ssa.Field, *ssa.FieldAddr, *ssa.IndexAddr,
		*ssa.ChangeType, *ssa.ChangeInterface, *ssa.TypeAssert,
		*ssa.Slice,     // of a slice literal's array: slicing has been refused as syntax
		*ssa.RunDefers: // every function has one in the naive form, and none has a defer
		return nil
	case *ssa.Call:
		return f.checkCall(&in.Call)
	case *ssa.Alloc:
		return f.checkAllocation(in.Type().Underlying().(*types.Pointer).Elem())
	case *ssa.BinOp:
		return checkOperator(in)
	case *ssa.UnOp:
		if in.Op != token.ARROW {
			return nil
		}
	case *ssa.Convert:
		if isScalar(in.X.Type()) && isScalar(in.Type()) {
			return nil
		}
		return refusal(RuleString, "the conversion from %s to %s is not allowed", typeName(in.X.Type()), typeName(in.Type()))
	case *ssa.MakeInterface:
		// The runtime compares interfaces with ==, which would walk a boxed struct and all that it holds.
		if t := in.X.Type(); !isPointer(t) && !isScalar(t) && !isEmptyStruct(t) {
			return refusal(RuleComparison, "an interface may hold a pointer, a scalar or an empty struct, but not %s", typeName(t))
		}
		return nil
	case *ssa.Panic:
		return checkBuiltin("panic")
	case *ssa.MakeSlice:
		return refusal(RuleAllocation, "an allocation of variable size is not allowed")
	case *ssa.MakeClosure:
		return refusal(RuleConstruct, "a method may be called, but not used as a value")
	}
	return refusal(RuleConstruct, "the operation `%s` is not allowed", instruction)
}

func (f *function) checkAllocation(t types.Type) *Error {
	if !f.startup {
		return f.checkVariable(t, maxValueBytes)
	}
	if _, isTable := t.(*types.Array); isTable {
		return f.checkStatic(f.typeRules, t, maxStaticBytes)
	}
	return f.checkStatic(f.typeRules, t, maxValueBytes)
}

func checkOperator(op *ssa.BinOp) *Error {
	t := op.X.Type()
	if isScalar(t) || isPointer(t) || isNil(op.X) || isNil(op.Y) {
		return nil
	}
	return refusal(RuleComparison, "%s on values of type %s is not allowed: only scalars, pointers and nil are compared", op.Op, typeName(t))
}

func isNil(value ssa.Value) bool {
	constant, ok := value.(*ssa.Const)
	return ok && constant.IsNil()
}

// checkOperands judges all that an instruction refers to, and its result. Each operand that is another
// instruction's result is judged there.
func (f *function) checkOperands(instruction ssa.Instruction) *Error {
	f.operands = instruction.Operands(f.operands[:0])
	if call, ok := instruction.(*ssa.Call); ok && !isDynamic(&call.Call) {
		f.operands = f.operands[1:] // checkCall has judged the callee
	}
	for _, operand := range f.operands {
		if refused := f.checkOperand(*operand); refused != nil {
			return refused
		}
	}
	if result, ok := instruction.(ssa.Value); ok {
		return f.checkValue(result.Type())
	}
	return nil
}

func (f *function) checkOperand(operand ssa.Value) *Error {
	switch operand := operand.(type) {
	case nil, ssa.Instruction, *ssa.Parameter:
		return nil
	case *ssa.Const:
		if hasInfo(operand.Type(), types.IsString) {
			return nil
		}
		return f.checkValue(operand.Type())
	case *ssa.Global:
		if operand.Pkg == f.ssa.Pkg {
			return nil
		}
	case *ssa.Function:
		if operand.Pkg == f.ssa.Pkg && operand.Synthetic == "" {
			return f.checkScriptFunction(operand)
		}
	}
	return refusal(RuleAPI, "%s may not be used as a value", operand.Name())
}
