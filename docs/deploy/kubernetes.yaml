# UNTESTED: no cluster was at hand.
#
#   kubectl create secret generic skills-tokens --from-file=tokens
#   kubectl apply -f kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: skills
spec:
  replicas: 3
  selector:
    matchLabels: { app: skills }
  template:
    metadata:
      labels: { app: skills }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: skills
          image: skills-server:1.0.0 # the image of the Dockerfile beside this file
          args: ["--allow-host", "skills", "--allow-host", "skills.example.com"]
          ports:
            - { name: http, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
          lifecycle:
            # Lets the Service stop sending before the host stops listening.
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: 50m, memory: 32Mi }
            limits: { memory: 1Gi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tokens, mountPath: /config, readOnly: true }
      volumes:
        - name: tokens
          secret: { secretName: skills-tokens }
---
apiVersion: v1
kind: Service
metadata:
  name: skills
spec:
  selector: { app: skills }
  ports:
    - { name: http, port: 80, targetPort: http }
