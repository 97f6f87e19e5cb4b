// The real OpenStack provider code behind Pulumi's bridge, with the resources that the product uses.
package main

import (
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"
)

func main() {
	const version = "3.15.2"
	tfbridge.Main("openstack", version, tfbridge.ProviderInfo{
		P:       shimv2.NewProvider(openstack.Provider()),
		Name:    "openstack",
		Version: version,
		Resources: map[string]*tfbridge.ResourceInfo{
			"openstack_compute_instance_v2":      {Tok: "openstack:compute/instance:Instance"},
			"openstack_dns_recordset_v2":         {Tok: "openstack:dns/recordSet:RecordSet"},
			"openstack_images_image_v2":          {Tok: "openstack:images/image:Image"},
			"openstack_networking_floatingip_v2": {Tok: "openstack:networking/floatingIp:FloatingIp"},
		},
	}, []byte("{}"))
}
