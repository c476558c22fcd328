// Command empty is what the start of a guest is measured against.
package main

func main() {}
