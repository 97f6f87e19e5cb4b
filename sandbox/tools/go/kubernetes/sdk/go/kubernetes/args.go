// Package kubernetes, with its two subpackages, takes the place of the provider's generated Go SDK.
// That SDK is most of the compile time, and only the Helm and YAML components use it.
package kubernetes

import "reflect"

type UntypedArgs map[string]any

func (UntypedArgs) ElementType() reflect.Type { return reflect.TypeFor[map[string]any]() }
