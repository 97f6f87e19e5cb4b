// The real Kubernetes provider (4.24) without its embedded schema, under the version that the SDK asks for.
package main

import "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"

func main() {
	provider.Serve("kubernetes", "4.34.2", []byte("{}"), []byte("{}"))
}
