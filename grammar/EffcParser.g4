// The syntax of a script, over filtered tokens: EffcLexer.g4 explains those that have no spelling. The filter has
// turned line breaks and semicolons into BEGIN and END, and has removed trailing commas.
//
// One token decides every choice, so the generated parser is a set of switches that needs no warming up. The two
// exceptions are a dangling `else` and a dangling `uses`, which go to the nearest owner. A test keeps it so.
parser grammar EffcParser;

options { tokenVocab = EffcLexer; }

file       : statements EOF;
statements : statement*;
block      : '{' (PARAMETERS bindings? '->')? statements '}';

statement : BEGIN (directive | modifier* (declaration | loop | expression)) END;

directive
    : 'package' NAME ('.' NAME)*
    | 'import' NAME ('.' (NAME | '*'))* ('as' alias = NAME)?
    | FILE_ANNOTATION arguments?
    ;

loop
    : LOOP_LABEL? ( 'for' '(' binding 'in' expression ')' body
                  | 'while' '(' expression ')' body
                  | 'do' body DO_WHILE '(' expression ')'
                  )
    ;

// A block is also a primary expression, a lambda. The tree builder tells the two apart.
body : EMPTY | loop | expression;

// Declarations

modifier    : MODIFIER | ANNOTATION | ANNOTATION_CALL arguments;
declaration : function | property | classDeclaration | typeAlias | effect;

function     : 'fun' typeParameters? receiver? NAME signature constraints? functionBody?;
receiver     : RECEIVER typeRef EXTENSION_DOT;
signature    : parameters (':' typeRef)? uses?;
functionBody : block | '=' expression;
parameters   : '(' (parameter (',' parameter)*)? ')';
parameter    : modifier* ('val' | 'var')? NAME (':' typeRef)? ('=' expression)?;

property : ('val' | 'var') typeParameters? receiver? binding constraints? (('=' | 'by') expression)? accessor*;
accessor : modifier* ('get' | 'set') (signature functionBody)?;
bindings : binding (',' binding)*;
binding  : (NAME | '(' bindings ')') (':' typeRef)?;

classDeclaration
    : (('class' | 'interface') NAME typeParameters? primaryConstructor? | 'object' NAME?)
      supertypes? constraints? classBody?
    ;

primaryConstructor   : (modifier* 'constructor')? parameters;
supertypes           : ':' supertype (',' supertype)*;
supertype            : typeRef (arguments | 'by' expression)?;
classBody            : BODY_OPEN (ENTRIES enumEntries)? member* '}';
enumEntries          : enumEntry (',' enumEntry)*;
enumEntry            : modifier* NAME arguments? classBody?;
member               : BEGIN modifier* (declaration | secondaryConstructor | 'init' block) END;
secondaryConstructor : 'constructor' parameters (':' ('this' | 'super') arguments)? block?;

typeAlias : 'typealias' NAME typeParameters? '=' typeRef;
effect    : 'effect' NAME typeParameters? (classBody | '=' row);

// Types

typeRef
    : 'suspend'? (functionType | simpleType (RECEIVER_DOT functionType | '&' typeRef)?)
    ;

simpleType            : (typeName ('.' typeName)* | '(' typeRef ')') '?'*;
typeName              : NAME typeArguments?;
functionType          : FUNCTION_OPEN (functionTypeParameter (',' functionTypeParameter)*)? ')' '->' typeRef uses?;
functionTypeParameter : (ARGUMENT_NAME ':')? typeRef;

typeArguments  : LANGLE typeArgument (',' typeArgument)* RANGLE;
typeArgument   : '*' | ('in' | 'out')? typeRef;
typeParameters : LANGLE typeParameter (',' typeParameter)* RANGLE;
typeParameter  : (MODIFIER | 'in' | 'out' | 'effect')* NAME (':' typeRef)?;
constraints    : 'where' constraint (',' constraint)*;
constraint     : NAME ':' typeRef;

uses       : 'uses' row;
row        : effectRef (ROW_COMMA effectRef)*;
effectRefs : effectRef (',' effectRef)*;
effectRef  : typeName ('.' NAME)?;

// Expressions. Operators form a flat chain, to which chains.go gives precedence. The forms that reach as far
// right as they can, such as `if` and `return`, end the chain.

expression
    : prefix* (primary postfix* operation? | conditional | jump | anonymousFunction)
    ;

prefix : '-' | '+' | '!' | '!!' | '++' | '--' | LABEL;

operation
    : ( '*' | '/' | '%' | '+' | '-' | '..' | '..<' | NAME | '?:' | 'in' | NOT_IN
      | '<' | '<=' | '>' | '>=' | EQUALITY | '&&' | '||' | '=' | UPDATE
      ) expression
    | ('as' | AS_SAFE | 'is' | NOT_IS) typeRef operation?
    ;

postfix
    : ('.' | '?.' | '::') NAME
    | typeArguments
    | arguments
    | LABEL? block
    | '[' expression (',' expression)* ']'
    | ('++' | '--' | '!!')
    ;

arguments : '(' (argument (',' argument)*)? ')';
argument  : (ARGUMENT_NAME '=')? '*'? expression;

primary
    : (NAME | NUMBER | CHARACTER | 'true' | 'false' | 'null')
    | ('this' | 'super' | 'break' | 'continue') AT_LABEL?
    | '::' NAME
    | '(' expression ')'
    | stringLiteral
    | block
    | objectLiteral
    | when
    | tryCatch
    | handle
    | 'mask' LANGLE effectRefs RANGLE block
    | 'without' '(' effectRefs ')' block
    ;

stringLiteral
    : STRING_OPEN (TEXT | RAW_TEXT | FIELD | TEMPLATE_OPEN expression TEMPLATE_CLOSE)* STRING_CLOSE
    ;

conditional       : 'if' '(' expression ')' then = body ('else' otherwise = body)?;
jump              : 'return' AT_LABEL? expression? | 'throw' expression;
anonymousFunction : ANONYMOUS_FUN receiver? signature functionBody;
objectLiteral     : OBJECT_LITERAL supertypes? classBody;

when          : 'when' ('(' ('val' binding '=')? expression ')')? '{' whenEntry* '}';
whenEntry     : BEGIN (WHEN_ELSE | whenCondition (',' whenCondition)*) (GUARD expression)? '->' body END;
whenCondition : ('in' | NOT_IN)? expression | ('is' | NOT_IS) typeRef;

tryCatch    : 'try' attempt = block catchClause* ('finally' cleanup = block)?;
catchClause : 'catch' '(' modifier* NAME ':' typeRef ')' block;

handle  : 'handle' block handler+;
handler : 'with' 'shallow'? effectRef '{' clause* '}';
clause  : BEGIN (NAME | 'return') '(' bindings? ')' '->' body END;
