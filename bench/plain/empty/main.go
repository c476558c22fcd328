// Empty is the Go program that starts and ends soonest.
package main

func main() {}
