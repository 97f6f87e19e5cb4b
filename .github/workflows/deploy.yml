# Applies main to stage and then, once somebody approves, to prod.
name: Deploy

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  actions: read
  contents: read
  id-token: write # for signing in to Azure with no secret

jobs:
  stage:
    if: github.ref == 'refs/heads/main'
    uses: ./.github/workflows/pulumi.yml
    with:
      stack: stage
      action: up
    secrets: inherit

  prod:
    needs: stage
    uses: ./.github/workflows/pulumi.yml
    with:
      stack: prod
      action: up
      needs-approval: true
    secrets: inherit
