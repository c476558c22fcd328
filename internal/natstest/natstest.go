// Package natstest starts real NATS servers for tests and benchmarks. Each is a process of its own, on ports of the
// loopback address that the system picks, and ends with the process that started it.
package natstest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// configVariable names the configuration file of a process that is to be a server.
const configVariable = "EFFC_TEST_NATS_CONFIG"

// patience is far longer than a server takes to start on a machine that is not overloaded.
const patience = 2 * time.Minute

// Serve must be called first in main or TestMain. In a process that Start has started, it does not return.
func Serve() {
	path := os.Getenv(configVariable)
	if path == "" {
		return
	}
	if err := serve(path); err != nil {
		fmt.Fprintln(os.Stderr, "nats-server:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(path string) error {
	options, err := server.ProcessConfigFile(path)
	if err != nil {
		return err
	}
	options.NoSigs = true
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.ConfigureLogger()
	if s.Start(); !s.ReadyForConnections(patience) {
		return errors.New("it did not start")
	}
	fmt.Println(s.Addr())
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// Node is one server.
type Node struct {
	// URL stays the same if the node is started again.
	URL     string
	config  string
	process *exec.Cmd
	// parent is the end of a pipe whose closing ends the server.
	parent io.Closer
}

// Cluster is one server with JetStream, or several that replicate.
type Cluster struct{ Nodes []*Node }

// Start starts servers that keep their data under a directory. The settings go into each one's configuration file,
// and those for JetStream into that section.
func Start(dir string, size int, settings, jetStream string) (*Cluster, error) {
	c := new(Cluster)
	addresses, err := FreeAddresses(2 * size)
	if err != nil {
		return nil, err
	}
	for i := range size {
		home := filepath.Join(dir, fmt.Sprint("nats-", i))
		text := fmt.Sprintf("server_name: n%d\nlisten: %s\nlog_file: %q\njetstream { store_dir: %q\n%s\n}\n%s\n",
			i, addresses[i], home+".log", home, jetStream, settings)
		if size > 1 {
			text += fmt.Sprintf("cluster { name: test, listen: %s, routes: [nats://%s] }\n", addresses[size+i], strings.Join(addresses[size:], ", nats://"))
		}
		if err := c.Add(home+".conf", text); err != nil {
			c.Stop()
			return nil, err
		}
	}
	return c, nil
}

// Add writes a configuration file, which must name loopback addresses, and starts a server with it.
func (c *Cluster) Add(path, text string) error {
	node := &Node{config: path}
	c.Nodes = append(c.Nodes, node)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}
	return node.Start()
}

// FreeAddresses gives loopback addresses that nothing listens at.
func FreeAddresses(count int) (addresses []string, _ error) {
	for range count {
		listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

// Start starts the node, with the data that it had.
func (n *Node) Start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	process := exec.Command(self)
	process.Env, process.Stderr = append(os.Environ(), configVariable+"="+n.config), os.Stderr
	if n.parent, err = process.StdinPipe(); err != nil {
		return err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	n.process = process
	address, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		return fmt.Errorf("the server of %s did not start: %w", n.config, err)
	}
	n.URL = "nats://" + strings.TrimSpace(address)
	return nil
}

// Signal sends one to the node's process.
func (n *Node) Signal(signal os.Signal) error { return n.process.Process.Signal(signal) }

// Kill ends the node without warning.
func (n *Node) Kill() {
	if process := n.process; process != nil {
		n.process = nil
		_, _ = process.Process.Kill(), process.Wait() // it ends with the signal, or has ended
	}
}

// CPU is the processor time that the nodes have used so far. It needs Linux.
func (c *Cluster) CPU() (used time.Duration, _ error) {
	const tick, userField = 10 * time.Millisecond, 11
	for _, node := range c.Nodes {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", node.process.Process.Pid))
		if err != nil {
			return 0, err
		}
		var user, system int64
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if _, err := fmt.Sscan(strings.Join(fields[userField:], " "), &user, &system); err != nil {
			return 0, err
		}
		used += time.Duration(user+system) * tick
	}
	return used, nil
}

// URL names all nodes.
func (c *Cluster) URL() string {
	var urls []string
	for _, node := range c.Nodes {
		urls = append(urls, node.URL)
	}
	return strings.Join(urls, ",")
}

// Stop kills all nodes.
func (c *Cluster) Stop() {
	for _, node := range c.Nodes {
		node.Kill()
	}
}

// Around runs a package's tests while one server, whose URL it sets, is there for them all.
func Around(url *string, run func() int) int {
	_ = flag.Set("test.parallel", "8") // such tests mostly wait for leases; the command line still overrides it
	dir, err := os.MkdirTemp("", "effc-nats")
	var c *Cluster
	if err == nil {
		defer os.RemoveAll(dir)
		c, err = Start(dir, 1, "", "")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer c.Stop()
	*url = c.URL()
	return run()
}
