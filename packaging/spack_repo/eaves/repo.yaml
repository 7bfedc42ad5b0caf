repo:
  namespace: eaves
  api: v2.0
