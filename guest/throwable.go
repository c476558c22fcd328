package guest

// ThrowingObject reports whether an exception is being thrown, other than a fault that has no instance yet.
func ThrowingObject() bool { return Throwing() && outcome.value.Ref != nil }

// Uncatch lets the fault that Catch has just stopped go on.
func Uncatch() {
	if outcome.fault.kind != noFault {
		signal = throwing
	}
}

// DescribeThrowable is the text of an exception: the name of its class, in the package that it has on the JVM, and
// then any message.
func DescribeThrowable(name, message *String) *String {
	text := Concat(NewString(packageOfThrowable(name.text)), name)
	if message == nil {
		return text
	}
	return Concat(Concat(text, NewString(": ")), message)
}

func packageOfThrowable(name string) string {
	switch name {
	case "Throwable", "Exception", "Error", "RuntimeException", "IllegalArgumentException", "IllegalStateException",
		"ArithmeticException", "NumberFormatException", "IndexOutOfBoundsException", "StringIndexOutOfBoundsException",
		"ArrayIndexOutOfBoundsException", "NegativeArraySizeException", "NullPointerException", "ClassCastException",
		"UnsupportedOperationException", "SecurityException", "InterruptedException", "AssertionError":
		return "java.lang."
	case "NoSuchElementException", "ConcurrentModificationException", "EmptyStackException", "IllegalFormatException",
		"IllegalFormatConversionException", "MissingFormatArgumentException", "UnknownFormatConversionException":
		return "java.util."
	case "NotImplementedError", "UninitializedPropertyAccessException":
		return "kotlin."
	}
	return ""
}
