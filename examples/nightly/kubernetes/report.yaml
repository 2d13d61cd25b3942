# Merges the shards. Kubernetes has no order among jobs, so create this one when the other has ended.
apiVersion: batch/v1
kind: Job
metadata:
  name: ordeal-report
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: report
          image: your-image-with-ordeal
          command:
            - sh
            - -c
            # The results are then set aside: a shard that never starts tomorrow must not pass on today's.
            - |
              ordeal report /nightly --html /nightly/report.html --junit /nightly/junit.xml
              verdict=$?
              for shard in /nightly/shard-*; do mv "$shard/result.json" "$shard/reported.json"; done
              exit $verdict
          volumeMounts:
            - {name: nightly, mountPath: /nightly}
      volumes:
        - name: nightly
          persistentVolumeClaim: {claimName: ordeal-nightly}
