package v4

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

type RepositoryOpts struct {
	CaFile, CertFile, KeyFile pulumi.AssetOrArchive
	Username, Password, Repo  *string
}

type PostRenderer struct {
	Command string
	Args    []string
}

type RepositoryOptsInput interface{ pulumi.Input }

type PostRendererInput interface{ pulumi.Input }
