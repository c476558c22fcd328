handlers:
  fs: {fs: {mounts: {/data: {path: ./data}}}}
allow:
  fs.list: {}
  fs.read: {}
