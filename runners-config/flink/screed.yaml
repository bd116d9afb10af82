# One run, as an application cluster of the Flink Kubernetes operator. Build the image from the
# Dockerfile beside this file. Delete and apply this resource again for each run.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: screed
spec:
  image: registry.example.com/screed:0.1.0
  flinkVersion: v1_20
  serviceAccount: flink
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "4"
    taskmanager.network.sort-shuffle.min-buffers: "32"
    # Rows are held on the heap. Flink's managed memory sorts only file names.
    taskmanager.memory.managed.fraction: "0.1"
  jobManager:
    resource: {cpu: 1, memory: 2g}
  taskManager:
    resource: {cpu: 4, memory: 12g}
  podTemplate:
    spec:
      containers:
        - name: flink-main-container
          # Holds CATALOG_TOKEN, for a line token=${env:CATALOG_TOKEN} in the catalog file.
          envFrom:
            - secretRef: {name: screed-secrets}
          volumeMounts:
            - {name: catalog, mountPath: /etc/screed}
      volumes:
        - name: catalog
          configMap: {name: screed-catalog}
  job:
    jarURI: local:///opt/screed/screed.jar
    parallelism: 8
    upgradeMode: stateless
    args:
      - --catalog=/etc/screed/lake.properties
      - --table=sales.*
      - --report=s3://lake/reports/screed.json
