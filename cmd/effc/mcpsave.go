package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/mcpserver"
)

const (
	toolSuffix  = ".json"
	maxToolFile = 16 << 20
)

// toolFlags says where saved tools are kept.
type toolFlags struct {
	hostFlags
	tools string
}

func (f *toolFlags) addTools(command *cobra.Command) {
	f.addContract(command)
	command.Flags().StringVar(&f.tools, "tools", "", "the `DIRECTORY` of saved tools (default: NAME.tools beside the contract NAME.yaml)")
}

func (f *toolFlags) toolDir() string {
	if f.tools != "" || f.contract == nil {
		return f.tools
	}
	return strings.TrimSuffix(*f.contract, filepath.Ext(*f.contract)) + ".tools"
}

// loadTools leaves out a tool that cannot be offered and says why, since the rest of the server is still of use.
func (f *toolFlags) loadTools(ctx context.Context, host *effc.Host) (tools []*mcpserver.Saved, err error) {
	entries, err := os.ReadDir(f.toolDir())
	if err != nil && (f.tools != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, fileError("read", f.toolDir(), err)
	}
	for _, entry := range entries {
		if path := filepath.Join(f.toolDir(), entry.Name()); strings.HasSuffix(path, toolSuffix) {
			tool, err := loadTool(ctx, host, path)
			if err != nil {
				fmt.Fprintln(os.Stderr, printable(fmt.Sprintf("effc: %s is not offered: %v", path, err)))
				continue
			}
			tools = append(tools, tool)
		}
	}
	return tools, nil
}

func loadTool(ctx context.Context, host *effc.Host, path string) (*mcpserver.Saved, error) {
	data, err := readFile(path, maxToolFile)
	if err != nil {
		return nil, err
	}
	tool, err := mcpserver.DecodeSaved(data)
	if err != nil {
		return nil, err
	}
	if want := tool.Name + toolSuffix; filepath.Base(path) != want {
		return nil, fmt.Errorf("its `name` says that the file is %s", want)
	}
	return tool, tool.Admit(ctx, host)
}

type saveFlags struct {
	toolFlags
	tool    mcpserver.Saved
	replace bool
}

func saveCommand() *cobra.Command {
	var flags saveFlags
	command := &cobra.Command{
		Use:   "save NAME (RUN_ID | SCRIPT...) --description TEXT",
		Short: "Keep a script that worked as a tool, whose arguments are its entry's parameters",
		Args:  cobra.MatchAll(needs("a name, and a run's id or a script"), cobra.MinimumNArgs(2)),
		RunE:  action(flags.save),
	}
	flags.addTools(command)
	command.Flags().StringVar(&flags.tool.Description, "description", "", "the `TEXT` from which a model learns when to use the tool")
	command.Flags().StringVar(&flags.tool.Entry, "entry", "", "the `NAME` of an export fun (default: the run's entry, or main)")
	command.Flags().BoolVar(&flags.replace, "replace", false, "replace a tool of the same name")
	return command
}

func (f *saveFlags) save(ctx context.Context, args []string) error {
	if f.toolDir() == "" {
		return usagef("save needs --contract FILE or --tools DIRECTORY, to know where the tool goes")
	}
	f.tool.Name = args[0]
	return f.withJournal(func(host *effc.Host) error {
		if err := f.takeScript(ctx, host, args[1:]); err != nil {
			return err
		}
		ctx, stop := interruptible(ctx)
		defer stop()
		if err := f.tool.Build(ctx, host); err != nil {
			return err
		}
		return f.store()
	})
}

func (f *saveFlags) takeScript(ctx context.Context, host *effc.Host, names []string) error {
	isRun, _ := regexp.MatchString(`^[0-9a-f]{20,}$`, strings.Join(names, " "))
	if !isRun {
		sources, err := readScript(names)
		f.tool.SetSources(sources)
		return err
	}
	err := f.tool.TakeRun(ctx, host, names[0])
	if statusOf(err) == effc.StatusInternal {
		return usagef("%w", err)
	}
	return err
}

func (f *saveFlags) store() error {
	data, err := f.tool.Encode()
	if err != nil {
		return usagef("%w", err)
	}
	path := filepath.Join(f.toolDir(), f.tool.Name+toolSuffix)
	if _, err := os.Lstat(path); err == nil && !f.replace {
		return usagef("%s exists already; choose another name, or give --replace", path)
	}
	if err := os.MkdirAll(f.toolDir(), 0o777); err != nil {
		return fileError("make", f.toolDir(), err)
	}
	if err := writeFile(path, data); err != nil {
		return err
	}
	var params []string
	for _, param := range f.tool.Params() {
		params = append(params, param.String())
	}
	return printText(printable(fmt.Sprintf("saved: %s(%s) in %s\nmay:   %s\n",
		f.tool.Name, strings.Join(params, ", "), path, effectList(f.tool.Manifest.Effects))))
}
