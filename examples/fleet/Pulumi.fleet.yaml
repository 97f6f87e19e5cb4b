# Many clusters that differ in little. The files beside it are made up. Try it with `npm start -- fleet`.
config:
  hypershift:platform: openstack
  hypershift:pullSecretFile: pull-secret.json
  hypershift:management:
    operator:
      image: registry.example/hypershift/hypershift-operator:v0.1.81
  hypershift:openstack:
    cloud: sandbox
    cloudsFile: clouds.yaml
  hypershift:dns:
    provider: designate
    zone: example.com
  hypershift:rollout:
    waves: [[canary], [search, billing]] # shop is not named, so it comes last
    maxParallel: 3
    soak: 10s # a real fleet soaks for much longer, such as 30m
  hypershift:clusterDefaults:
    baseDomain: example.com
    release: 4.20.4
    nodePools:
      general: { replicas: 2, flavor: m1.large }
  hypershift:clusters:
    billing: {}
    search: {}
    canary: {}
    shop:
      nodePools:
        general: { autoScaling: { min: 3, max: 12 } }
        batch: { replicas: 1, flavor: m1.xlarge }
