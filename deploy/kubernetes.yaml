# The roles, for a cluster that has Kafka and PostgreSQL already. Every sink serves the web console.
#   kubectl create secret generic newsspot --from-literal NEWSSPOT_PASSWORD=... --from-literal PGPASSWORD=...
#   kubectl create configmap newsspot --from-file deploy/roles.toml
#   kubectl apply -f deploy/kubernetes.yaml
#   kubectl port-forward service/newsspot-sink 8765
# To reach the console by a name other than localhost, put that address in `link` in roles.toml.
# No probe asks /healthz, which also fails while Kafka or the database is away. An ingest that was unready then would
# lose its UDP, and so its recording. A role whose own thread dies exits, and prometheus-rules.yaml covers the rest.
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
          readinessProbe: { tcpSocket: { port: http } }
          resources: { requests: { cpu: "1", memory: 1Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: config, mountPath: /etc/newsspot }
            - { name: data, mountPath: /data }
      volumes:
        - { name: config, configMap: { name: newsspot } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 30Gi } } }
---
apiVersion: v1
kind: Service
metadata: { name: newsspot-ingest }
spec:
  selector: { app: newsspot, role: ingest }
  publishNotReadyAddresses: true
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
          readinessProbe: { tcpSocket: { port: http } }
          resources: { requests: { cpu: "1", memory: 1Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: config, mountPath: /etc/newsspot }
      volumes:
        - { name: config, configMap: { name: newsspot } }
---
# Scale this up for channels with speech = true.
apiVersion: apps/v1
kind: Deployment
metadata: { name: newsspot-speech }
spec:
  replicas: 0
  selector: { matchLabels: { app: newsspot, role: speech } }
  template:
    metadata: { labels: { app: newsspot, role: speech } }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      containers:
        - name: speech
          image: newsspot
          imagePullPolicy: IfNotPresent
          args: [work, /etc/newsspot/roles.toml, --speech]
          envFrom: [{ secretRef: { name: newsspot } }]
          ports: [{ name: http, containerPort: 8765 }]
          readinessProbe: { tcpSocket: { port: http } }
          resources: { requests: { cpu: "1", memory: 1Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: config, mountPath: /etc/newsspot }
      volumes:
        - { name: config, configMap: { name: newsspot } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: newsspot-sink }
spec:
  replicas: 2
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
      volumes:
        - { name: config, configMap: { name: newsspot } }
        - { name: data, emptyDir: { sizeLimit: 30Gi } }
---
apiVersion: v1
kind: Service
metadata: { name: newsspot-sink }
spec:
  selector: { app: newsspot, role: sink }
  ports: [{ name: http, port: 8765 }]
