// Echo sends back what it reads from its standard input, which is a socket.
package main

import "os"

func main() {
	buffer := make([]byte, 64)
	for {
		n, err := os.Stdin.Read(buffer)
		if err != nil {
			return
		}
		if _, err := os.Stdin.Write(buffer[:n]); err != nil {
			return
		}
	}
}
