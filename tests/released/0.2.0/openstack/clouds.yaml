# Leads nowhere by itself. The sandbox puts a secure.yaml with its port beside its copy of this file.
clouds:
  sandbox:
    auth:
      auth_url: http://127.0.0.1:1/v3
      username: sandbox
      password: sandbox
      project_name: sandbox
      user_domain_name: Default
      project_domain_name: Default
