# The three roles, for a cluster that has Kafka already. The sink serves the web console.
#   kubectl create secret generic newsspot --from-literal NEWSSPOT_PASSWORD=...
#   kubectl create configmap newsspot --from-file deploy/roles.toml
#   kubectl apply -f deploy/kubernetes.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: newsspot-ingest }
spec:
  replicas: 1
  serviceName: newsspot-ingest
  selector: { matchLabels: { app: newsspot, role: ingest } }
  template:
    metadata: { labels: { app: newsspot, role: ingest } }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      containers:
        - name: ingest
          image: newsspot
          imagePullPolicy: IfNotPresent
          args: [ingest, /etc/newsspot/roles.toml]
          envFrom: [{ secretRef: { name: newsspot } }]
          ports: [{ name: http, containerPort: 8765 }]
          readinessProbe: { httpGet: { path: /healthz, port: http } }
          resources: { requests: { cpu: "1", memory: 1Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: config, mountPath: /etc/newsspot }
            - { name: data, mountPath: /data }
      volumes: [{ name: config, configMap: { name: newsspot } }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 30Gi } } }
---
apiVersion: v1
kind: Service
metadata: { name: newsspot-ingest }
spec:
  selector: { app: newsspot, role: ingest }
  ports: [{ name: udp, port: 5000, protocol: UDP }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: newsspot-work }
spec:
  replicas: 2
  selector: { matchLabels: { app: newsspot, role: work } }
  template:
    metadata: { labels: { app: newsspot, role: work } }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      containers:
        - name: work
          image: newsspot
          imagePullPolicy: IfNotPresent
          args: [work, /etc/newsspot/roles.toml]
          envFrom: [{ secretRef: { name: newsspot } }]
          ports: [{ name: http, containerPort: 8765 }]
          readinessProbe: { httpGet: { path: /healthz, port: http } }
          resources: { requests: { cpu: "1", memory: 1Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: config, mountPath: /etc/newsspot }
      volumes: [{ name: config, configMap: { name: newsspot } }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: newsspot-sink }
spec:
  replicas: 1
  serviceName: newsspot-sink
  selector: { matchLabels: { app: newsspot, role: sink } }
  template:
    metadata: { labels: { app: newsspot, role: sink } }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      containers:
        - name: sink
          image: newsspot
          imagePullPolicy: IfNotPresent
          args: [sink, /etc/newsspot/roles.toml]
          envFrom: [{ secretRef: { name: newsspot } }]
          ports: [{ name: http, containerPort: 8765 }]
          readinessProbe: { tcpSocket: { port: http } }
          resources: { requests: { cpu: "1", memory: 1Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: config, mountPath: /etc/newsspot }
            - { name: data, mountPath: /data }
      volumes: [{ name: config, configMap: { name: newsspot } }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 100Gi } } }
---
apiVersion: v1
kind: Service
metadata: { name: newsspot-sink }
spec:
  selector: { app: newsspot, role: sink }
  ports: [{ name: http, port: 8765 }]
