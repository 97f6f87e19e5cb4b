// The real Velero server and its built-in plugins, without the commands of its client.
package main

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/spf13/cobra"
	v1 "github.com/vmware-tanzu/velero/config/crd/v1/crds"
	v2alpha1 "github.com/vmware-tanzu/velero/config/crd/v2alpha1/crds"
	"github.com/vmware-tanzu/velero/pkg/client"
	"github.com/vmware-tanzu/velero/pkg/cmd"
	"github.com/vmware-tanzu/velero/pkg/cmd/server"
	"github.com/vmware-tanzu/velero/pkg/cmd/server/plugin"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	// Velero has no flag for this second metrics server, which would listen on port 8080 of every interface.
	metrics.DefaultBindAddress = "0"
	factory := client.NewFactory("velero", client.VeleroConfig{})
	root := &cobra.Command{Use: "velero"}
	factory.BindFlags(root.PersistentFlags())
	root.AddCommand(server.NewCommand(factory), plugin.NewCommand(factory), &cobra.Command{
		Use:   "crds",
		Short: "Print the CRDs of this version as a JSON list",
		RunE: func(*cobra.Command, []string) error {
			return json.NewEncoder(os.Stdout).Encode(slices.Concat(v1.CRDs, v2alpha1.CRDs))
		},
	})
	cmd.CheckError(root.Execute())
}
