// The tokens of a script. scanner.go drives this lexer and chooses its mode, because only it can recover from an
// unclosed string. It presents nearly every letter as `z`, so that the lexer's table is small and soon filled.
// Numbers, characters and escapes are matched loosely, and checked in literals.go, where errors can be exact.
lexer grammar EffcLexer;

// What the token filter (filter.go, angles.go, keywords.go, layout.go) adds, or makes of other tokens.
tokens {
    BAD,              // text whose error is already reported
    FOREIGN,          // the `enum` of `enum Color {`, which would otherwise pass for an infix call
    BEGIN,            // starts each item: a statement, member, `when` entry or handler clause
    END,
    PARAMETERS,       // starts a lambda's parameters
    ENTRIES,          // starts an enum's entries
    RECEIVER,         // starts the receiver type of an extension
    EMPTY,            // the `;` of `while (c);`
    MODIFIER,
    ANNOTATION,       // `@Name`
    ANNOTATION_CALL,  // `@Name` before its arguments
    FILE_ANNOTATION,  // `@import` or `@file:Name`
    LABEL,            // `name@`
    LOOP_LABEL,       // `name@` before a loop
    AT_LABEL,         // the `@name` of `return@name`
    ARGUMENT_NAME,    // the `x` of `f(x = 1)` and of `(x: Int) -> Int`
    LANGLE,           // a `<` that opens type arguments or parameters
    RANGLE,
    BODY_OPEN,        // the `{` of a class or an effect
    FUNCTION_OPEN,    // the `(` of a function type
    TEMPLATE_CLOSE,
    EXTENSION_DOT,    // the `.` of `fun String.f()`
    RECEIVER_DOT,     // the `.` of `String.() -> Int`
    ROW_COMMA,        // the `,` of `uses A, B`
    ANONYMOUS_FUN,
    OBJECT_LITERAL,
    DO_WHILE,         // the `while` that ends a `do`
    WHEN_ELSE,
    GUARD,            // the `if` of a `when` entry
    AS_SAFE,
    NOT_IN,
    NOT_IS
}

SPACE        : [ \t\f]+;
NEWLINE      : [\r\n]+;
LINE_COMMENT : '//' ~[\r\n]*;
COMMENT_OPEN : '/*';

NAME      : Name;
NUMBER    : (Digits ('.' Digits)? | '.' Digits) ([eE] [+-] Digits)? [a-zA-Z0-9_]*;
CHARACTER : '\'' (~['\\\r\n] | '\\' ~[\r\n])* '\''?;

RAW_OPEN    : '"""';
STRING_OPEN : '"';

LPAREN   : '(';
RPAREN   : ')';
LBRACKET : '[';
RBRACKET : ']';
LBRACE   : '{';
RBRACE   : '}';

COMMA     : ',';
SEMICOLON : ';';
COLON     : ':';
COLONS    : '::';
DOT       : '.';
SAFE_DOT  : '?.';
ARROW     : '->';
QUESTION  : '?';
AT        : '@';
AMPERSAND : '&';

PLUS          : '+';
MINUS         : '-';
STAR          : '*';
SLASH         : '/';
PERCENT       : '%';
INCREMENT     : '++';
DECREMENT     : '--';
NOT           : '!';
NOT_NULL      : '!!';
RANGE         : '..';
RANGE_UNTIL   : '..<';
ELVIS         : '?:';
LESS          : '<';
LESS_EQUAL    : '<=';
GREATER       : '>';
GREATER_EQUAL : '>=';
EQUALITY      : [=!] '=' '='?;
AND           : '&&';
OR            : '||';
ASSIGN        : '=';
UPDATE        : [-+*/%] '=';

UNKNOWN : .;

fragment Name   : [a-zA-Z_] [a-zA-Z0-9_]* | '`' ~[`\r\n]+ '`';
fragment Digits : [0-9] [0-9_]*;

mode InString;

STRING_CLOSE  : ["];
TEMPLATE_OPEN : '$' '{';
FIELD         : '$' Name;
TEXT          : (~["\\$\r\n] | '\\' ~[\r\n])+ | '$';
UNCLOSED      : .;

mode InRawString;

RAW_CLOSE         : '""' '"'+;
RAW_TEMPLATE_OPEN : '$' '{';
RAW_FIELD         : '$' Name;
RAW_TEXT          : ~["$]+ | .;

mode InComment;

COMMENT_NESTED : '/' '*';
COMMENT_CLOSE  : '*/';
COMMENT_TEXT   : ~[/*]+ | .;

// This mode is never entered: looking a NAME up costs less than a lexer state for each prefix of each keyword.
mode Keywords;

// Reserved words, from AS to WHILE.
AS        : 'as';
BREAK     : 'break';
CLASS     : 'class';
CONTINUE  : 'continue';
DO        : 'do';
ELSE      : 'else';
FALSE     : 'false';
FOR       : 'for';
FUN       : 'fun';
IF        : 'if';
IN        : 'in';
INTERFACE : 'interface';
IS        : 'is';
NULL      : 'null';
OBJECT    : 'object';
RETURN    : 'return';
SUPER     : 'super';
THIS      : 'this';
THROW     : 'throw';
TRUE      : 'true';
TRY       : 'try';
TYPEALIAS : 'typealias';
VAL       : 'val';
VAR       : 'var';
WHEN      : 'when';
WHILE     : 'while';

// Soft keywords, which are names wherever keywords.go does not recognise them.
BY          : 'by';
CATCH       : 'catch';
CONSTRUCTOR : 'constructor';
EFFECT      : 'effect';
FINALLY     : 'finally';
GET         : 'get';
HANDLE      : 'handle';
IMPORT      : 'import';
INIT        : 'init';
MASK        : 'mask';
OUT         : 'out';
PACKAGE     : 'package';
SET         : 'set';
SHALLOW     : 'shallow';
SUSPEND     : 'suspend';
USES        : 'uses';
WHERE       : 'where';
WITH        : 'with';
WITHOUT     : 'without';
