# Joins the shards of eval-job.yaml, once that Job is complete.
apiVersion: batch/v1
kind: Job
metadata:
  name: assay-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: assay
          image: registry.example.com/assay # See assay's Dockerfile.
          workingDir: /data
          command: [assay, merge, shards, --out, results]
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: assay-data}
