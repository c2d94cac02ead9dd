# Evaluates one shard in each pod of an Indexed Job. The volume holds assay.toml and the corpus.
# merge-job.yaml joins the shards afterwards.
apiVersion: batch/v1
kind: Job
metadata:
  name: assay-eval
spec:
  completionMode: Indexed
  completions: 8 # A pod is told its index but not this number: repeat it in --shard.
  parallelism: 4
  backoffLimit: 8 # A new pod goes on from the unfinished run of the one that it replaces.
  podReplacementPolicy: Failed # Never two pods on one shard.
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: assay
          image: registry.example.com/assay # See assay's Dockerfile.
          workingDir: /data
          command: [assay, eval, --shard, auto/8, --out, shards]
          env:
            - name: ASSAY_CACHE_DIR # SQLite must not be shared over a network file system.
              value: /cache
            - name: ANTHROPIC_API_KEY
              valueFrom:
                secretKeyRef: {name: assay, key: anthropic-api-key}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: cache, mountPath: /cache}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: assay-data} # ReadWriteMany
        - name: cache
          emptyDir: {}
